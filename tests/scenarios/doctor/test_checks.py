"""The checks that read sysfs: each quiet just short of its fault, and firing at it."""

import shutil

import pytest
from harness.doctor import CRITICAL, Diagnosis

DOWN = {"state": "1: DOWN", "phys_state": "2: Polling"}
UNUSED = {**DOWN, "counters/port_xmit_data": 0}
IS_SM = "0xa651e84a"

# Check, severity, files of the port at fault, subject, and a part of the advice.
PORT_FAULTS = [
    ("port_down", "critical", DOWN, "", "cable"),
    ("port_down", "critical", {**DOWN, "phys_state": "3: Disabled"}, "", "ibportstate"),
    ("no_subnet_manager", "critical", {"state": "2: INIT"}, "", "opensm"),
    ("local_sm", "info", {"cap_mask": IS_SM}, "", "issm"),
    ("counter_at_ceiling", "warning", {"counters/symbol_error": 65535}, "symbol_error",
     "perfquery -R -C mlx5_0 -P 1"),
    ("counter_at_ceiling", "info", {"counters/port_xmit_wait": 2**32 - 1}, "port_xmit_wait",
     "perfquery -R"),
    *(
        ("remote_invalid_request", "info", {f"hw_counters/{name}": 1}, name, "responder_resources")
        for name in (
            "req_remote_invalid_request", "sq_num_rire", "rq_num_rire", "remote_invalid_req_err"
        )
    ),
    ("local_length_error", "info", {"hw_counters/resp_local_length_error": 1},
     "resp_local_length_error", "buffer"),
]


def add_virtual_function(sysfs, adapter, name, **port_options):
    device = sysfs.add_device(name, counters=False, **port_options)
    device.pci.link("physfn", adapter.pci)
    return device


@pytest.mark.sanitized
def test_a_healthy_host_passes_every_check_of_its_own(diagnose, adapter):
    adapter.port().write("counters/port_xmit_wait", 2**32 - 2)
    diagnosis = diagnose("--no-collector.sm", "--expect.active-ports=1", "--expect.rate=200")

    diagnosis.assert_healthy(
        "port_down", "netdev_down", "too_few_ports", "link_degraded", "pcie_degraded", "local_sm",
        "counter_at_ceiling", "remote_invalid_request", "local_length_error", "device_hung",
        "counters_hidden", "module_missing", "ethernet_link_layer", "stuck_task", "no_usable_port",
        "port_not_active", "rail_down", "rail_slow", "link_errors", "link_flapping",
        "transport_errors", "adapter_missing", "gid_differs", "mtu_differs", "arp_flux",
        "zero_guid", "bond_degraded", "peer_memory_missing",
    )
    # Many hosts use verbs without IPoIB.
    assert diagnosis.findings == [diagnosis.only("no_ip_address", "info")]


@pytest.mark.parametrize("check, severity, files, subject, advice", PORT_FAULTS)
def test_a_fault_of_a_port_is_a_finding_and_a_series(
    exporter, host, diagnose, adapter, check, severity, files, subject, advice
):
    adapter.port().write_all(files)
    finding = diagnose("--subnet=compute=mlx5").only(check, severity)

    labels = {"device": "mlx5_0", "port": "1", "subnet": "compute", "subject": subject}
    assert finding.items() >= labels.items()
    assert advice in finding["advice"]
    metrics = exporter.dump(*host, "--subnet=compute=mlx5")
    assert metrics.value("rdma_finding", check=check, severity=severity, **labels) == 1


@pytest.mark.parametrize("name, bits", [("link_downed", 8), ("port_xmit_data", 64)])
def test_a_full_counter_is_cited_with_its_true_width(diagnose, adapter, name, bits):
    adapter.port().write(f"counters/{name}", 2**bits - 1)
    evidence = diagnose().only("counter_at_ceiling", "warning")["evidence"]
    assert f"{2**bits - 1}, the most that {bits} bits hold" in evidence


def test_a_counter_is_not_full_until_its_last_value(diagnose, adapter):
    adapter.port().write_all({"counters/symbol_error": 65534, "counters/link_downed": 254})
    diagnosis = diagnose()
    diagnosis.assert_healthy("counter_at_ceiling")
    assert "has had 254 drops" in diagnosis.only("link_flapping", "info")["summary"]

    adapter.port().write("counters/link_downed", 255)
    assert "at least 255 drops" in diagnose().of("link_flapping")[0]["summary"]


def test_local_sm_names_the_host_without_privilege(diagnose, adapter):
    adapter.port().write("cap_mask", IS_SM)
    assert "node01" in diagnose(unprivileged=True).only("local_sm", "info")["evidence"]


def test_ethernet_is_explained_by_doctor_alone(exporter, host, diagnose, adapter):
    adapter.port().write_all({"link_layer": "Ethernet", "lid": "0x0", "sm_lid": "0x0"})

    assert "subnet manager" in diagnose().only("ethernet_link_layer", "info")["summary"]
    assert exporter.dump(*host).select("rdma_finding") == []


@pytest.mark.parametrize("traffic, severity", [(1000, "critical"), (0, "info")])
def test_an_interface_that_is_off_rates_as_its_port(diagnose, sysfs, adapter, traffic, severity):
    port = sysfs.add_device("mlx5_1", link_layer="Ethernet", counters=False).port()
    port.write_all({**DOWN, "counters/port_xmit_data": traffic, "gid_attrs/ndevs/0": "ens9"})
    sysfs.write("class/net/ens9/flags", "0x1002")
    diagnosis = diagnose()
    assert "ip link set ens9 up" in diagnosis.only("netdev_down", severity)["advice"]
    assert diagnosis.of("port_down") == []

    sysfs.write("class/net/ens9/flags", "0x1003")
    diagnosis = diagnose()
    assert diagnosis.only("port_down", severity) and diagnosis.of("netdev_down") == []


def test_a_cable_dead_since_boot_takes_an_expectation(diagnose, adapter):
    adapter.add_port(2, counters=False).write_all(UNUSED)

    assert diagnose().only("port_down", "info")["port"] == "2"
    finding = diagnose("--expect.active-ports=2").only("too_few_ports", "critical")
    assert "mlx5_0 port 2" in finding["evidence"]


def test_a_host_that_has_lost_every_adapter_has_too_few_ports(diagnose):
    assert diagnose("--expect.active-ports=1").only("too_few_ports", "critical")


def test_expectations_apply_to_their_own_subnet(diagnose, sysfs, adapter):
    sysfs.add_device("mlx5_1", counters=False).port().write("rate", "100 Gb/sec (4X EDR)")
    subnets = "--subnet=compute=_0", "--subnet=storage=_1"

    diagnose(
        *subnets, "--expect.rate=200", "--expect.rate=storage=100",
        "--expect.active-ports=2", "--expect.active-ports=storage=1",
    ).assert_healthy("too_few_ports", "link_degraded")
    finding = diagnose(*subnets, "--expect.rate=200").only("link_degraded", "warning")
    assert (finding["device"], finding["subnet"]) == ("mlx5_1", "storage")
    diagnosis = diagnose(*subnets, "--expect.active-ports=storage=2")
    assert diagnosis.only("too_few_ports", "critical")["subnet"] == "storage"


@pytest.mark.parametrize(
    "name, less, evidence", [("link_width", 8, "x8"), ("link_speed", "8.0 GT/s PCIe", "8 GT/s")]
)
def test_a_pcie_link_is_degraded_only_below_both_ends(diagnose, adapter, name, less, evidence):
    adapter.pci.write(f"current_{name}", less)
    assert evidence in diagnose().only("pcie_degraded", "warning")["evidence"]

    adapter.pci.write(f"../max_{name}", less)
    diagnose().assert_healthy("pcie_degraded")


def test_counters_hidden(diagnose, adapter):
    shutil.rmtree(adapter.port().path / "counters")
    diagnose().assert_healthy("counters_hidden")

    shutil.rmtree(adapter.port().path / "hw_counters")
    assert diagnose().only("counters_hidden", "warning")["device"] == "mlx5_0"


@pytest.mark.parametrize(
    "module, registers, severity",
    [("ib_uverbs", "infiniband_verbs", "warning"), ("rdma_ucm", "misc/rdma_cm", "info")],
)
def test_a_module_is_missing_unless_it_is_built_in(
    diagnose, sysfs, adapter, module, registers, severity
):
    """No port has an address, so nothing needs rdma_ucm."""
    (sysfs.path / "module" / module).rmdir()
    finding = diagnose().only("module_missing", severity)
    assert finding["subject"] == module and f"modprobe {module}" in finding["advice"]

    sysfs.mkdir(f"class/{registers}")
    diagnose().assert_healthy("module_missing")


def test_modules_that_cannot_be_seen_are_not_missing(diagnose, sysfs, adapter):
    shutil.rmtree(sysfs.path / "module")
    diagnosis = diagnose()

    diagnosis.assert_healthy()
    assert "module_missing" in diagnosis.skipped


@pytest.mark.sanitized
def test_a_hung_device_is_named_and_the_rest_is_checked(exporter, faulty_sysfs, procfs):
    """The run ends only once no stuck worker holds the pipes of its output."""
    faulty_sysfs.hang(faulty_sysfs.add_device("mlx5_0", counters=False).port().path / "state")
    faulty_sysfs.add_device("mlx5_1", counters=False).port().write_all(DOWN)
    diagnosis = Diagnosis(exporter, faulty_sysfs.flag, procfs.flag)

    assert faulty_sysfs.blocked and diagnosis.status == CRITICAL
    assert [finding["device"] for finding in diagnosis.of("device_hung")] == ["mlx5_0"]
    assert [finding["device"] for finding in diagnosis.of("port_down")] == ["mlx5_1"]
    assert "mlx5_0" in " ".join(diagnosis.skipped["port_down"])


def test_virtual_functions_raise_nothing(diagnose, sysfs, adapter):
    no_guid = add_virtual_function(sysfs, adapter, "mlx5_1")
    no_guid.write("node_guid", "0000:0000:0000:0000")
    no_guid.port().write_all(DOWN)
    add_virtual_function(sysfs, adapter, "mlx5_2").port().write_all({**DOWN, "lid": "0xffff"})
    in_use = add_virtual_function(sysfs, adapter, "mlx5_3")
    in_use.pci.write_all({"current_link_width": 1, "max_link_width": 16, "../max_link_width": 16})
    diagnosis = diagnose()
    diagnosis.assert_healthy()
    assert len(diagnosis.of("port_down")) == 2

    in_use.port().write_all(DOWN)
    diagnosis = diagnose()
    diagnosis.assert_healthy()
    assert len(diagnosis.of("port_down")) == 3


def test_a_virtual_function_counts_where_its_parent_is_not_listed(diagnose, sysfs, adapter):
    add_virtual_function(sysfs, adapter, "mlx5_1").port().write_all(DOWN)
    add_virtual_function(sysfs, adapter, "mlx5_2")
    sysfs.remove_device("mlx5_0")

    assert diagnose().only("port_down", "critical")["device"] == "mlx5_1"


@pytest.mark.parametrize("kind", ["management", "smi"])
def test_auxiliary_adapters_raise_nothing_and_never_count(diagnose, sysfs, adapter, kind):
    device = sysfs.add_device({"management": "mlx5_4", "smi": "smi0"}[kind], ports=3)
    flags = ["--device.management=mlx5_4", "--expect.rate=200"]
    device.port(1).write_all({"rate": "100 Gb/sec (2X HDR)", "cap_mask": IS_SM})
    device.port(2).write_all(DOWN)
    device.port(3).write("state", "2: INIT")

    diagnose(*flags).assert_healthy("local_sm", "link_degraded")
    assert diagnose(*flags, "--expect.active-ports=2").only("too_few_ports", "critical")
