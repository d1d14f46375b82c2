"""The file of `deploy/quickstart --topology`, as people save it."""

import gzip
import json
import re
from pathlib import Path

import pytest
from deployment import attempt
from harness.paths import SIMULATOR

SITE = (Path(__file__).parent / "site.ibnetdiscover").read_text()
STORAGE_CABLE = '[1](2bb000000000030) \t"S-02aa000000000200"[3]'


@pytest.fixture
def prepare(scratch):
    """Returns the command's result, which on success also has the topology for ibsim."""

    def prepare(content):
        (scratch / "site").write_bytes(content.encode() if isinstance(content, str) else content)
        result = attempt(SIMULATOR / "prepare.py", scratch / "site", scratch)
        if result.returncode == 0:
            result.topology = (scratch / "topology").read_text(errors="replace")
        return result

    return prepare


def records(text):
    """Each node's lines, without the LIDs and ports' GUIDs, which the simulator gives out."""
    blocks = re.sub(r"lid \d+|(?<=\])\(\w+\)", "", text).strip().split("\n\n")
    return sorted(block for block in blocks if not block.startswith("#"))


def test_ibnetdiscover_prints_the_file_again_on_the_simulator(prepare, fabric):
    fabric.start(prepare(SITE).topology)

    assert records(fabric.run("H-02bb000000000010", "ibnetdiscover")) == records(SITE)


SAVED_FORMS = {
    "windows": ("\ufeff" + SITE.replace("\n", "\r\n")).encode(),
    "powershell": SITE.replace("\n", "\r\n").encode("utf-16"),
    "no tabs": SITE.replace("\t", ""),
    "indented": "".join(f"    {line}\n" for line in SITE.splitlines()),
    "terminal": f"[root@gpu01 ~]# ibnetdiscover\nibwarn: [77] mad_rpc: failed\n{SITE}$ exit",
    "grouped": SITE.replace("[21]\t", "[21][ext 3]\t").replace("[21]\t\t", "[21][ext 3]\t\t"),
    "ibsim's commands": f'{SITE}\ndo Unlink "S-02aa000000000300"\ninclude "other"\n',
}


def test_other_forms_of_the_file_give_the_same_fabric(prepare):
    expected = prepare(SITE).topology

    assert [name for name, form in SAVED_FORMS.items() if prepare(form).topology != expected] == []


def test_a_speed_that_the_simulator_lacks_is_replaced_and_named(prepare):
    result = prepare(SITE.replace("4xHDR", "4xNDR"))

    assert result.topology == prepare(SITE).topology
    assert "no speed 'NDR', so 11 cables run at HDR" in result.stdout


def test_a_name_stays_text(prepare, scratch):
    result = prepare(SITE.replace("MF0;top-a:MQM8700/U1", '\x1b[2J"$(id)'))
    tour = json.loads((scratch / "tour.json").read_text())

    assert tour["faults"]["kill-spine"]["title"] == 'Kill the spine ?[2J"$(id)'
    assert "# \"\x1b[2J'$(id)\" " in result.topology


BAD_FILES = {
    "lists no cables": "StartDevice,StartPort,EndDevice,EndPort\nleaf1,1,gpu01,1\n",
    "unpack it first": gzip.compress(SITE.encode()),
    "line 10: the cable leads to 'H-02bb000000000010'.* cut short": SITE[:SITE.index("caguid")],
    "lines 9 and .* more than one run": SITE + SITE,
    "port 2 of 'MF0;rack-2.* different far ends": SITE.replace(
        STORAGE_CABLE, STORAGE_CABLE.replace("[3]", "[2]")
    ).replace('[3]\t"H-02bb000000000030"', "#"),
    "line 13: 'MF0;rack-1.* has no port 22": SITE.replace("Switch\t41", "Switch\t21", 1),
    "line 10: the port has no far end": SITE.replace('"H-02bb000000000010"[1]', "", 1),
    "each subnet a file": SITE + SITE.replace("02aa", "02cc").replace("02bb", "02dd"),
    "two ports the same one": SITE.replace("2bb000000000030", "2aa0000000000ff"),
    "three adapters .* it has 1": re.sub("gpu0. mlx5_.", "Aggregation Node", SITE),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_that_names_the_cause(prepare, cause):
    result = prepare(BAD_FILES[cause])

    assert result.returncode == 1
    assert re.fullmatch(f"Cannot simulate .*/site: .*{cause}.*\n", result.stderr)
