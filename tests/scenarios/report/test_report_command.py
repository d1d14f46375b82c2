"""Making a report."""

import datetime
import json
import os

import pytest
from harness.doctor import Diagnosis
from harness.interfaces import Interface, own_network
from harness.reports import Evidence, assert_hidden, load, make_report, refusal, save

TOP = 2**64 - 1
QUICK = "--window=10ms"


def test_it_says_where_when_and_how_it_was_made(exporter, host):
    before = datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0)
    result = exporter.run("report", *host, QUICK, "--expect.rate", "400", env={"TZ": "JST-9"})
    report = json.loads(result.stdout)
    made = datetime.datetime.strptime(report["time"], "%Y-%m-%dT%H:%M:%S%z")

    assert result.returncode == 0, "a port is down, but the report was written"
    assert before <= made <= datetime.datetime.now(datetime.timezone.utc)
    assert (report["host"], report["kernel"]) == (os.uname().nodename, os.uname().release)
    assert f"version {report['version']} " in exporter.run("--version").stdout
    assert report["flags"] == [*host, QUICK, "--expect.rate=400"]


def test_it_holds_no_key_and_no_password(exporter, host, scratch):
    password_hash = "$2y$04$" + "u" * 53
    (scratch / "key").write_text("0xfeedface12345678\n")
    (scratch / "web.yml").write_text(f"basic_auth_users:\n  prometheus: {password_hash}\n")
    flags = [f"--mad.m-key-file={scratch}/key", f"--web.config.file={scratch}/web.yml"]
    path = make_report(exporter, *host, *flags, env={"PASSWORD": "hunter2"})

    assert set(flags) <= set(load(path)["flags"])
    for secret in "feedface", str(0xFEEDFACE12345678), password_hash, "hunter2":
        assert secret not in path.read_text().lower()


def test_the_output_file_is_replaced_atomically(exporter, host, tmp_path):
    file = tmp_path / "report.json"
    file.write_text("old\n")
    file.chmod(0o600)
    with file.open() as reader:
        assert exporter.run("report", *host, QUICK, f"--output={file}").returncode == 0
        assert reader.read() == "old\n"
    assert file.stat().st_mode & 0o777 == 0o600

    whole = file.read_bytes()
    full_disk = ["prlimit", "--fsize=1000"]
    result = exporter.run("report", f"--from={file}", f"--output={file}", prefix=full_disk)
    assert result.returncode == 1 and str(file) in result.stderr
    assert file.read_bytes() == whole

    assert exporter.run("report", f"--from={file}", "--anonymize", "--output", file).returncode == 0
    assert load(file)["anonymized"]
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.sanitized
def test_values_of_64_bits_stay_exact(exporter, host, adapter):
    adapter.write("node_guid", "ffff:ffff:ffff:fffe")
    adapter.port().write_all({
        "counters/port_rcv_packets": 2**63 + 1,
        "counters/port_xmit_data": TOP - 1,
        "counters/symbol_error": 0xFFFF,
        "hw_counters/out_of_buffer": TOP - 2,
    })
    copy = make_report(exporter, f"--from={make_report(exporter, *host)}")
    metrics = exporter.dump(f"--from={copy}")

    def value(name, **labels):
        return metrics.value(f"rdma_{name}", device="mlx5_0", **labels)

    assert value("port_received_packets_total") == 2**63 + 1
    assert value("port_transmitted_bytes_total") == 4 * (TOP - 1)
    assert value("port_hw_out_of_buffer_total") == TOP - 2
    assert value("port_at_ceiling", type="symbol_error") == 1
    assert value("device_info", node_guid="0xfffffffffffffffe") == 1


def test_a_copy_is_the_same_file(exporter, host):
    path = make_report(exporter, *host, "--expect.rate=400")
    assert make_report(exporter, f"--from={path}").read_bytes() == path.read_bytes()


@pytest.mark.sanitized
def test_names_are_hidden_in_devices_flags_and_messages(exporter, host, sysfs, scratch):
    sysfs.add_device("ibx0c42a10300a1b2c3").write_all({
        "node_guid": "0c42:a103:00a1:b2c3", "node_desc": "gpu17.example.org HCA-2",
    })
    (scratch / "secret project").mkdir()
    evidence = Evidence(
        exporter, *host, f"--path.procfs={scratch}/secret project", "--compat.node-exporter",
        "--subnet=storage=^ibx0c42a10300a1b2c3$", "--expect.active-ports=storage=2",
        "--expect.sm-guid=0002:c903:00a1:b2c1", "--peer=127.0.0.1",
        "--web.telemetry-path=/tenant-blue",
    )

    assert evidence.diagnosis.of("too_few_ports")
    evidence.assert_faithful(["gpu17", "example.org", "secret", "tenant-blue", "127.0.0.1"])
    assert "a1b2c" not in evidence.anonymous.read_text().replace(":", "")


@pytest.mark.sanitized
def test_a_chip_is_named_unless_the_driver_gives_the_node_description(exporter, sysfs):
    broadcom = sysfs.add_device("bnxt_re0")
    broadcom.write("node_desc", "payroll-db HCA-1")
    broadcom.write("hca_type", "payroll-db HCA-1")
    sysfs.add_device("mlx5_0")
    report = load(make_report(exporter, sysfs.flag, "--anonymize"))

    assert_hidden(["payroll-db"], report)
    assert report["tables"]["devices"][1]["hca_type"] == "MT4123"


def test_addresses_are_hidden_in_gids_subnets_and_names(exporter, host, sysfs, procfs):
    """udev can name an interface after its MAC address, and a device after its GUID."""
    interfaces = [
        Interface("enx0c42a1b2c301", 11, ["198.51.100.17/24"]),
        Interface("enx0c42a1b2c302", 12, ["198.51.100.18/24"]),
    ]
    procfs.set_arp("all", arp_ignore=1, rp_filter=1)
    for number, (name, index, (address,)) in enumerate(interfaces):
        device = sysfs.add_device(f"rocex0c42a1fffeb2c30{number}", link_layer="Ethernet")
        device.set_gids(name, ["fe80::e42:a1ff:feb2:c301", address[:-3], "2001:db8:77::b2:c301"])
        device.set_gids("enx0c42a1b2c303", ["203.0.113.99"], first_slot=6)
        sysfs.add_interface(device, name, index).write("bonding/slaves", "enx0c42a1b2c304")
        procfs.set_arp(name)
    sysfs.write("class/net/enx0c42a1b2c304/carrier", 0)
    sysfs.add_device("mlx5_9", counters=False).pci.link("physfn", device.pci)
    sysfs.write("class/infiniband_verbs/uverbs0/ibdev", "mlx5_0")
    sysfs.mkdir("module/ib_core")
    with own_network(interfaces):
        evidence = Evidence(exporter, *host, "--peer=198.51.100.200")

    assert {"arp_flux", "bond_degraded", "module_missing"} <= evidence.diagnosis.faults.keys()
    evidence.assert_faithful(["198.51.100.0", "198.51.100.17", "203.0.113.99", "2001:db8:77"])
    for part in "b2c30", "0c42a1", "198.51", "203.0", "db8", "fe80":
        assert part not in evidence.anonymous.read_text().replace(":", "")


def test_a_rise_is_judged_alike_from_the_report(exporter, faulty_sysfs, procfs):
    port = faulty_sysfs.add_device("mlx5_0", counters=False).port()
    port.write("hw_counters/local_ack_timeout_err", 0)
    faulty_sysfs.climb(port.path / "hw_counters/local_ack_timeout_err", 100_000)
    path = make_report(exporter, faulty_sysfs.flag, procfs.flag, "--collector.port.timeout=30s")

    for report in path, make_report(exporter, f"--from={path}", "--anonymize"):
        finding = Diagnosis(exporter, f"--from={report}").only("transport_errors", "warning")
        assert "ack_timeout by 100000 in" in finding["summary"]


def test_a_newer_flag_is_copied_but_not_into_an_anonymous_report(exporter, report):
    report["flags"].append("--expect.owner=alice")
    source = save(exporter, report)

    assert "--expect.owner=alice" in load(make_report(exporter, source))["flags"]
    anonymous = load(make_report(exporter, source, "--anonymize"))
    assert_hidden(["alice", "--expect.owner"], anonymous)


def test_a_subnet_whose_name_is_not_utf8_can_be_read_back(exporter, host):
    name = os.fsdecode(b"\xe9" * 20)
    flags = [*host, f"--subnet={name}=mlx5", f"--expect.active-ports={name}=2"]
    replayed = Diagnosis(exporter, f"--from={make_report(exporter, *flags)}")

    assert replayed.of("too_few_ports") == Diagnosis(exporter, *flags).of("too_few_ports") != []


@pytest.mark.parametrize("flags", [
    ["--expect.rate=100"] * 1001, ["--web.telemetry-path=/" + "a" * 65536],
], ids=["many", "long"])
def test_it_says_when_from_will_refuse_the_report(exporter, host, scratch, flags):
    result = exporter.run("report", *host, QUICK, *flags, f"--output={scratch}/report.json")
    reason = refusal(exporter, "doctor", f"--from={scratch}/report.json").rpartition(": ")[2]

    assert result.returncode == 0
    assert f"--from will refuse this report: {reason}" in result.stderr
