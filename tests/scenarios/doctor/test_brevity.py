"""What doctor's text leaves out, what it says once, and what --verbose adds."""

import re

import pytest

DOWN = {"state": "1: DOWN", "phys_state": "2: Polling"}


def table_of_ports(printed):
    lines = printed.partition("\nPorts\n")[2].partition("\n\n")[0].splitlines()
    return [re.split("  +", line.strip()) for line in lines]


def add_roce_device(sysfs, name, netdev):
    device = sysfs.add_device(name, link_layer="Ethernet", counters=False)
    device.set_gids(netdev, ["fe80::1", "192.0.2.1"])
    sysfs.add_interface(device, netdev)


@pytest.mark.sanitized
def test_a_healthy_host_is_one_line_and_its_ports(doctor, adapter):
    adapter.set_pkeys([0xFFFF, 0x8012])

    assert doctor().stdout == (
        "OK: no fault found; 1 of 1 port active; 1 info finding\n"
        "\n"
        "Ports\n"
        "  Port      Link layer  State   Physical  Rate      LID  SM LID  Partition keys\n"
        "  mlx5_0/1  InfiniBand  Active  LinkUp    200 Gb/s  10   1       0x8012 0xffff\n"
    )


def test_a_column_appears_only_if_some_port_has_it(doctor, sysfs):
    common = ["Port", "Link layer", "State", "Physical", "Rate"]
    roce = ["mlx5_0/1", "Ethernet", "Active", "LinkUp", "200 Gb/s"]
    add_roce_device(sysfs, "mlx5_0", "ens1")
    assert table_of_ports(doctor().stdout) == [
        [*common, "Interface", "MTU", "GID index"], [*roce, "ens1", "9000", "3"],
    ]

    sysfs.add_device("mlx5_1", counters=False)
    assert table_of_ports(doctor().stdout) == [
        [*common, "LID", "SM LID", "Interface", "MTU", "GID index"],
        [*roce, "-", "-", "ens1", "9000", "3"],
        ["mlx5_1/1", "InfiniBand", "Active", "LinkUp", "200 Gb/s", "11", "1", "-", "-", "-"],
    ]


@pytest.mark.sanitized
def test_the_same_finding_on_several_ports_is_printed_once(doctor, diagnose, sysfs, adapter):
    for name in "mlx5_1", "mlx5_2", "mlx5_10":
        sysfs.add_device(name, counters=False).port().write_all(DOWN)
    disabled = {**DOWN, "phys_state": "3: Disabled"}
    sysfs.add_device("mlx5_3", counters=False).port().write_all(disabled)
    printed = doctor().stdout

    assert re.findall(r"^critical port_down: (.*)\n(?: +Also on: +(.*))?", printed, re.M) == [
        ("mlx5_1 port 1 is down: it sees no signal from the other end.", "mlx5_2/1, mlx5_10/1"),
        ("mlx5_3 port 1 is down: it is disabled.", ""),
    ]
    assert printed.count("physical state Polling") == 1
    assert len(diagnose().of("port_down")) == 4


def test_evidence_that_differs_is_kept_in_a_group(doctor, sysfs):
    for name, width in ("mlx5_0", 8), ("mlx5_1", 8), ("mlx5_2", 4):
        sysfs.add_device(name, counters=False).pci.write_all(
            {"current_link_width": width, "max_link_width": 16, "../max_link_width": 16}
        )

    assert re.search(
        r"Also on: +mlx5_1, mlx5_2\n +Evidence: x8 instead of x16\n +mlx5_2: x4 instead of x16\n",
        doctor().stdout,
    )


@pytest.mark.sanitized
def test_advice_that_differs_is_kept_in_a_group(doctor, sysfs):
    for name, link_layer in ("ib0", "InfiniBand"), ("ib1", "InfiniBand"), ("roce0", "Ethernet"):
        port = sysfs.add_device(name, link_layer=link_layer, counters=False).port()
        port.write_all(DOWN)
    printed = doctor().stdout

    assert "Also on:  ib1/1, roce0/1\n" in printed
    assert re.search(r"Try: .*`ibstat ib0 .*\n +roce0/1: .*`ethtool .*\n\n", printed)


def test_a_group_says_how_much_evidence_it_leaves_out(doctor, sysfs):
    for width in range(1, 12):
        sysfs.add_device(f"mlx5_{width}", counters=False).pci.write_all(
            {"current_link_width": width, "max_link_width": 16, "../max_link_width": 16}
        )

    assert re.search("x9 instead of x16\n +and 2 more; --verbose lists them\n", doctor().stdout)
    assert "mlx5_11: x11 instead of x16\n  Apps see" in doctor("--verbose").stdout


@pytest.mark.parametrize(
    "files, ending",
    [
        ({}, "port active; 1 info finding"),
        ({"counters/link_downed": 2, "counters/symbol_error": 3}, "port active; 3 info findings"),
        ({"counters/VL15_dropped": 65535}, "(and 1 info)"),
        (
            {"counters/VL15_dropped": 65535, "counters/link_downed": 255},
            "(and 1 more, and 2 info)",
        ),
    ],
)
def test_the_headline_counts_the_other_findings(doctor, diagnose, adapter, files, ending):
    adapter.port().write_all(files)
    headline = doctor().stdout.splitlines()[0]

    assert headline.endswith(ending)
    assert headline.partition(": ")[2] == diagnose().reason


def test_verbose_adds_the_detail_of_information_and_the_skipped_checks(doctor, adapter):
    adapter.port().write("counters/link_downed", 57)
    brief, verbose = doctor().stdout, doctor("--verbose").stdout
    summary = "\ninfo link_flapping: The link of mlx5_0 port 1 has had 57 drops.\n"

    assert brief.endswith(summary)
    assert re.search(f"{summary} +Evidence: link_downed is 57 .*\n +Try: ", verbose)
    assert brief.splitlines()[0] == verbose.splitlines()[0]
    for text in "info no_ip_address: ", "\nSkipped", "no --peer was given":
        assert text in verbose and text not in brief


def test_the_json_has_everything_without_verbose(diagnose, adapter):
    brief, verbose = diagnose(), diagnose("--verbose")

    assert brief.of("no_ip_address") and brief.skipped
    assert (brief.findings, brief.skipped) == (verbose.findings, verbose.skipped)


@pytest.mark.sanitized
def test_long_lists_are_cut_short_unless_verbose(doctor, sysfs, adapter):
    for number in range(1, 13):
        function = sysfs.add_device(f"mlx5_{number}", counters=False)
        function.pci.link("physfn", adapter.pci)
        function.port().write_all(DOWN)
    brief, verbose = doctor().stdout, doctor("--verbose").stdout

    assert table_of_ports(brief)[10:] == [["and 4 more; --verbose lists them"]]
    assert re.search(r"^info port_down: .* mlx5_9/1 and 3 more\.$", brief, re.M)
    assert table_of_ports(verbose)[-1][0] == "mlx5_12/1"
    assert re.search(r"Also on: +mlx5_2/1, .* mlx5_12/1$", verbose, re.M)
