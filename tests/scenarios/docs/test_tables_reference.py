"""docs/tables.md is generated from the tables' descriptions."""

import subprocess

from harness.paths import BUILD, ROOT


def test_the_tables_reference_is_current():
    program = BUILD / "tests/tools/tables_reference"
    generated = subprocess.run([program], check=True, capture_output=True, text=True).stdout

    assert "## `fabric_ports`" in generated
    assert (ROOT / "docs/tables.md").read_text() == generated, f"run {program} >docs/tables.md"
