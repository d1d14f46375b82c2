"""What doctor prints, and how it exits."""

import os
import pty
import re

import pytest
from harness.doctor import CRITICAL, OK, UNKNOWN, WARNING
from harness.paths import ROOT

FULL = {"counters/symbol_error": 65535}
DOWN = {"state": "1: DOWN", "phys_state": "2: Polling"}
CONTROL_CHARACTER = "[\x00-\x09\x0b-\x1f\x7f-\x9f]"


@pytest.mark.parametrize(
    "files, first_line, status, lenient_status",
    [
        ({}, "OK: ", OK, OK),
        (FULL, "WARNING: counter_at_ceiling: ", WARNING, OK),
        ({**FULL, **DOWN}, "CRITICAL: port_down: mlx5_0 port 1", CRITICAL, CRITICAL),
    ],
)
def test_the_status_and_the_first_line_give_the_worst(
    doctor, adapter, files, first_line, status, lenient_status
):
    adapter.port().write_all(files)
    for flags, expected in ([], status), (["--fail-on=critical"], lenient_status):
        result = doctor(*flags)
        assert result.returncode == expected
        assert result.stdout.startswith(first_line)
        assert result.stderr == "", "a health check may take the first line of either stream"


@pytest.mark.parametrize("flags", [[], ["--fail-on=critical"]])
def test_with_no_device_nothing_could_be_checked(doctor, flags):
    result = doctor(*flags)

    assert result.returncode == UNKNOWN
    assert re.match("UNKNOWN: .*no RDMA device", result.stdout)


@pytest.mark.sanitized
def test_ports_come_first_and_then_findings_worst_first(doctor, adapter):
    adapter.add_port(2).write_all(DOWN)
    printed = doctor("--expect.rate=400", "--verbose").stdout

    assert re.search(
        r"mlx5_0/1 +InfiniBand +Active +LinkUp +200 Gb/s.*mlx5_0/2 +InfiniBand +Down +Polling"
        r".*\ncritical port_down: .*\nwarning link_degraded: .*\ninfo no_ip_address: .*\nSkipped",
        printed, re.S,
    )
    assert re.search(
        r"no_ip_address: .+\n +Evidence: .+\n +Apps see: +RDMA_CM_EVENT_ADDR_ERROR.*\n +Try: .+",
        printed,
    )


@pytest.mark.parametrize(
    "env, coloured",
    [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
    ids=["terminal", "NO_COLOR", "dumb"],
)
def test_colour_is_for_terminals_that_want_it(doctor, adapter, env, coloured):
    env = {"TERM": "xterm", "NO_COLOR": "", **env}
    ours, theirs = pty.openpty()
    doctor(stdout=theirs, env=env)
    shown = os.read(ours, 65536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)

    assert "OK" in shown and ("\x1b[" in shown) == coloured
    assert "\x1b" not in doctor(env=env).stdout


@pytest.mark.sanitized
def test_hostile_text_cannot_drive_the_terminal_or_break_the_json(doctor, diagnose, adapter):
    adapter.write("node_desc", b'a"\\\x1b[2J\x07\r\xc2\x9b31m\xff\nOK: z\n')
    adapter.port().write("cap_mask", "0xa651e84a")
    printed = doctor("--verbose").stdout

    assert "[2J" in printed and not re.search(CONTROL_CHARACTER, printed)
    assert "\nOK: z" not in printed
    assert 'a"\\' in diagnose().only("local_sm", "info")["evidence"]


@pytest.mark.sanitized
@pytest.mark.parametrize("flags", [[], ["--verbose"]], ids=["brief", "verbose"])
def test_hostile_names_stay_text_in_tables_groups_and_the_reason(doctor, diagnose, sysfs, flags):
    attack = '"\x1b[2J\r\nOK:'
    for number in range(3):
        device = sysfs.add_device(f"{attack}{number}", link_layer="Ethernet", counters=False)
        device.set_gids(f"e\x1b[2J\x9b{number}", [f"192.0.2.{number + 1}"])
        device.port().write_all({**FULL, "hw_counters/out_of_buffer": 7})
        device.port().write("counters/link_downed", 1)
    device.port().write("counters/symbol_error", 0)
    card = sysfs.add_pci_function("pci0000:80/0000:80:00.0", 0x15B3, 0x0207)
    card.link("driver", f"../{attack}")
    printed = doctor(*flags).stdout

    assert re.search(r"Also on: .*\[2J", printed) and re.search(r"Also on.*\[2J.*\[2J", printed)
    assert re.search(r"Evidence: .*\[2J.* is bound to it", printed)
    assert not re.search(CONTROL_CHARACTER, printed) and "\nOK:" not in printed
    assert "[2J" in diagnose("--no-collector.adapter").reason


def test_a_check_without_its_input_is_listed_as_skipped(diagnose, adapter):
    skipped = diagnose("--no-collector.task").skipped

    assert "task" in skipped["stuck_task"][0]
    assert "--peer" in skipped["peer_not_on_rdma"][0]
    assert "--expect" in skipped["too_few_ports"][0]
    assert "ib_umad" in " ".join(skipped["multiple_masters"])


@pytest.mark.parametrize(
    "flag",
    [
        "--fail-on=info", "--format=prometheus", "--expect.sm-guid=rack1", "--expect.rate=fast",
        "--expect.active-ports=-1", "--expect.active-ports=unnamed=1", "--expect.rate=unnamed=200",
        "--expect.sm-guid=unnamed=0x1", "--exit-codes=slurm", "--window=soon", "--window=-1s",
    ],
)
def test_a_bad_flag_is_no_verdict(doctor, flag):
    result = doctor("--subnet=compute=.", flag)

    assert (result.returncode, result.stdout) == (64, "")
    (line,) = result.stderr.splitlines()
    assert flag.partition("=")[0] in line


def test_every_check_has_a_section_for_alerts_to_link_to(diagnose):
    # With next to nothing collected, every check says that it was skipped.
    checks = set(diagnose("--collector.disable-defaults", "--collector.task").skipped)
    manual = (ROOT / "docs/troubleshooting.md").read_text()

    assert len(checks | {"stuck_task"}) >= 38
    assert checks | {"stuck_task"} <= set(re.findall(r"^#+ `?(\w+)`?$", manual, re.M))


@pytest.mark.parametrize(
    "message",
    [
        "RDMA_CM_EVENT_ADDR_ERROR", "can't open UMAD port", "No space left on device",
        "remote invalid request", "blocked for more than 120 seconds",
    ],
)
def test_the_manual_can_be_searched_by_message(message):
    assert message in (ROOT / "docs/troubleshooting.md").read_text()
