"""A report is a stranger's file: a bad one gets one line, and the text of any stays text."""

import gzip
import json
import re

import pytest
from harness import network
from harness.doctor import Diagnosis
from harness.reports import GUID, SAMPLES, load, refusal, rows_of, save
from harness.status_page import StatusPage

MIB = 2**20
EMPTY = b'{"format":1,"tables":{}}'


def with_tables(text):
    return b'{"format":1,"tables":{%s}}' % text


def with_port(text):
    return with_tables(b'"ports":[{"device":"a","port":1,%s}]' % text)


def with_flags(*flags):
    return json.dumps({"format": 1, "flags": flags, "tables": {}}).encode()


def with_extra(text):
    return b'{"format":1,"tables":{},"extra":%s}' % text


# A name for the test -> the file, and what the line must say.
BAD = {
    "empty": (b"", "empty"),
    "text": (b"OK: no fault found\n", "not JSON"),
    "gzip": (gzip.compress(EMPTY), "not JSON"),
    "utf-16": (EMPTY.decode().encode("utf-16"), "UTF-8"),
    "latin-1": (with_port(b'"netdev":"caf\xe9"'), "UTF-8"),
    "two reports": (EMPTY + EMPTY, "not JSON"),
    "an array": (b"[]", "not a report"),
    "a number": (b"1", "not a report"),
    "doctor's output": (b'{"findings":[],"skipped":[]}', "not a report"),
    "format 0": (b'{"format":0,"tables":{}}', "not a report"),
    "format as text": (b'{"format":"1","tables":{}}', "not a report"),
    "no tables": (b'{"format":1}', "tables"),
    "tables as a list": (b'{"format":1,"tables":[]}', "tables"),
    "host as a list": (b'{"format":1,"host":[],"tables":{}}', "host"),
    "a table as an object": (with_tables(b'"ports":{}'), "table ports"),
    "a table twice": (with_tables(b'"ports":[],"ports":[]'), "twice"),
    "a row as a number": (with_tables(b'"ports":[7]'), "row 1"),
    "2^64": (with_port(b'"lid":18446744073709551616'), "field lid"),
    "negative": (with_port(b'"lid":-1'), "field lid"),
    "a fraction": (with_port(b'"lid":1.5'), "field lid"),
    "rounded by another tool": (with_port(b'"lid":1.8e19'), "field lid"),
    "a number as text": (with_port(b'"lid":"1"'), "field lid"),
    "no value": (with_port(b'"lid":{"shift":2}'), "field lid"),
    "a wide shift": (with_port(b'"lid":{"value":1,"shift":64}'), "field lid"),
    "a wide index": (with_port(b'"port":2147483648'), "field port"),
    "a GUID as a number": (with_port(b'"node_guid":1'), "field node_guid"),
    "text as a number": (with_port(b'"netdev":1'), "field netdev"),
    "a flag as a number": (with_flags(1), "flags"),
    "a bad flag": (with_flags("--expect.rate=\n\x1b[2J"), "--expect.rate"),
    "an undefined subnet": (with_flags("--expect.rate=a=400"), '"a"'),
    "many flags": (with_flags(*["--a"] * 1001), "limit of 1000"),
    "a long flag": (with_flags("a" * 65537), "limit of 65536"),
    "deep": (with_extra(b"[" * 16 + b"]" * 16), "nested more than 16"),
    "bottomless": (with_extra(b'{"a":' * MIB), "nested more than 16"),
    "a long string": (with_extra(b'"%s"' % (b"a" * 2 * MIB)), "limit of 1 MiB"),
    "a long number": (with_extra(b"1" * 2 * MIB), "limit of 1 MiB"),
    "a long blank": (with_extra(b" " * 2 * MIB + b"1"), "limit of 1 MiB"),
    "many rows": (with_tables(b'"ports":[%s{}]' % (b"{}," * 10000)), "limit of 10000"),
    "newer, first": (b'{"format":2,"tables":7, and no more JSON', "format 2"),
    "newer, last": (b'{"tables":{"ports":[{"lid":[{"format":1}]}]},"format":2}', "format 2"),
    "newer, between": (b'{"flags":{"a":1},"format":31,"tables":[]}', "format 31"),
}

AT_THE_LIMITS = {
    "flags": with_flags(*["--a"] * 999, "a" * 65536),
    "depth": with_extra(b"[" * 15 + b"]" * 15),
    "value": with_extra(b'"%s"' % (b"a" * (MIB - 2))),
    "rows": with_tables(b'"ports":[%s{}]' % (b"{}," * 9999)),
}


@pytest.mark.sanitized
@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_one_line(exporter, name):
    content, cause = BAD[name]
    source = save(exporter, content)
    line = refusal(exporter, "doctor", source)

    assert cause in line.partition(source.partition("=")[2])[2] and line.isprintable()


@pytest.mark.parametrize("name", AT_THE_LIMITS)
def test_a_file_at_a_limit_is_read(exporter, name):
    assert Diagnosis(exporter, save(exporter, AT_THE_LIMITS[name])).findings == []


def test_a_report_that_is_cut_anywhere_is_refused(exporter, report):
    whole = json.dumps(report).encode()
    for length in *range(1, 30), *range(30, len(whole), len(whole) // 40), len(whole) - 1:
        assert "cut short" in refusal(exporter, "doctor", save(exporter, whole[:length])), length


def test_what_cannot_be_read_is_refused_by_every_command(exporter, scratch):
    with open(scratch / "huge", "wb") as sparse:
        sparse.truncate(1024 * MIB + 1)
    (scratch / "kept").write_text("old\n")
    causes = {"huge": "larger than", "missing": "No such file", "exporter": "Is a directory"}
    server = f"--web.listen-address={network.LOOPBACK}:{network.free_port()}"

    for command in ["doctor"], ["dump"], ["report", f"--output={scratch}/kept"], [server]:
        for name, cause in causes.items():
            assert cause in refusal(exporter, *command, f"--from={scratch}/{name}")
    assert (scratch / "kept").read_text() == "old\n"


def test_rows_without_keys_take_no_memory(exporter):
    source = save(exporter, with_tables(b'"fabric_ports":[%s{}]' % (b"{}," * 999_999)))
    assert Diagnosis(exporter, source, prefix=["prlimit", f"--data={100 * MIB}"]).findings == []


def test_the_flags_of_a_report_open_no_file_and_compile_no_expression(exporter, report, scratch):
    expected = exporter.dump(save(exporter, report)).text
    report["flags"] += [
        "--subnet=a=(", "--device.exclude=(", "--help", "--format=json", "--log.level=debug",
        f"--output={scratch}/written", *(
            f"--{name}={scratch}/missing"
            for name in ("from", "node-name-map", "mad.m-key-file", "web.config.file")
        ),
    ]
    result = exporter.run("dump", save(exporter, report))

    assert (result.returncode, result.stdout, result.stderr) == (0, expected, "")
    assert not (scratch / "written").exists()


# Each has the mark Zq, and is short enough for the smallest field.
ATTACKS = {
    "shell": ";Zq $(Zq)", "quote": "';Zq;'", "backquote": "`Zq`", "option": "-Zq",
    "html": '"><Zq a=', "label": '"} 1\nZq 1\\', "terminal": "\x1b[Zq\r\x9b\u202e\0",
}

# Checks look for certain words in these, and would find nothing.
VOCABULARY = "collector", "link_layer", "function"


def poisoned(attack):
    """The rows of all the samples, with the attack before each text."""

    def poison(row):
        for field, value in row.items():
            if isinstance(value, str) and field not in VOCABULARY:
                if value and not re.fullmatch(f"failed|{GUID}", value):
                    row[field] = attack + value

    report = {"format": 1, "host": "h", "time": "t", "version": "v", "kernel": "k", "tables": {}}
    poison(report)
    for path in sorted(SAMPLES.glob("format-1/*.json")):
        for table, row in rows_of(load(path)):
            poison(row)
            report["tables"].setdefault(table, []).append(row)
    flags = ["--expect.rate=800", "--expect.sm-guid=0x1", "--collector.connection.workloads=true"]
    return {**report, "flags": [*flags, f"--peer={attack}"]}


@pytest.mark.sanitized
@pytest.mark.parametrize("name", ATTACKS)
def test_text_stays_text(exporter, name):
    source = save(exporter, poisoned(ATTACKS[name]))

    printed = exporter.run("doctor", source).stdout
    assert "Zq" in printed and printed.replace("\n", "").isprintable()
    assert not re.search("^Zq", printed, re.M)

    findings = Diagnosis(exporter, source).findings
    commands = [part for finding in findings for part in finding["advice"].split("`")[1::2]]
    assert commands and "Zq" in str(findings)
    for command in commands:
        assert "Zq" not in re.sub("'[^'-][^']*'", "", command), command

    server = exporter.serve(source, "--compat.node-exporter")
    metrics = server.scrape()
    assert all(name.startswith(("rdma_", "node_", "process_")) for name in metrics.families)
    devices = {sample.labels["device"] for sample in metrics.select("rdma_device_info")}
    assert re.sub("[\0\r\x1b\x9b\u202e]", "\ufffd", ATTACKS[name]) + "mlx5_0" in devices
    families = json.loads(exporter.run("dump", source, "--format=json").stdout)["metrics"]
    assert devices <= {
        sample["labels"].get("device") for family in families for sample in family["samples"]
    }

    page = StatusPage(server)
    page.assert_inert()
    assert "Zq" in page.text("Findings") and "zq" not in str(page.elements).lower()
