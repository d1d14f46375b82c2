"""For each alert, a fault that fires it and a near miss that does not."""

from collections import namedtuple

from healthy_cluster import (
    RATE, adapter, bursts, cable, cable_labels, census, device, fabric_finding, fabric_port,
    finding, host, host_port, manager, merged, port, port_info, rising, series, steady, steps,
    swept, switch,
)

# At the minute, the fault fires this alert once and no other, and the near miss fires none.
Case = namedtuple("Case", "alert minute fault near_miss labels summary")

HOST = {"instance": "node1"}
DEVICE = {**HOST, "device": "mlx5_0"}
PORT = {**DEVICE, "port": 1, "subnet": "compute"}
SUBNET = {"subnet": "compute"}
CABLE = cable_labels()
UPLINK = ("leaf1", 9)
NODE1 = ("node1", 1)
BRIEFLY = "1 stale"
WHOLE_HOST = {"device": "", "port": ""}
TRAFFIC_COUNTERS = ["port_rcv_data", "port_xmit_data", "port_rcv_packets", "port_xmit_packets"]
SLOW_CABLE = fabric_port("rate_bytes_per_second", RATE // 2, ("leaf1", 1))
NO_SWITCH_LIDS = merged(fabric_port("lid", None, (name, 0)) for name in ("leaf1", "spine1"))


def of_finding(alert, minute, check, severity, labels, summary, near_miss=None, **more):
    """Unless one is given, the near miss is the same finding for a minute."""
    near_miss = near_miss or finding(check, severity, BRIEFLY, **more)
    return Case(alert, minute, finding(check, severity, **more), near_miss, labels, summary)


def of_fabric_finding(alert, minute, check, severity, where, summary):
    fault, near_miss = (
        fabric_finding(check, severity, "0x1", values, where=where) for values in (1, BRIEFLY)
    )
    labels = SUBNET | {"subject": "0x1", "where": where}
    return Case(alert, minute, fault, near_miss, labels, summary)


def of_cable_finding(alert, minute, check, summary):
    fault, near_miss = (
        fabric_finding(check, "warning", "0xc0/9", values) for values in (1, BRIEFLY)
    )
    return Case(alert, minute, fault, near_miss, cable_labels(UPLINK), summary)


def of_counter(alert, minute, counter, fault, near_miss, summary):
    name = f"rdma_port_{counter}_total"
    return Case(alert, minute, port(name, fault), port(name, near_miss), PORT, summary)


def errors(kind, values, **labels):
    return port("rdma_port_errors_total", values, type=kind, **labels)


def ethernet(kind, values, **labels):
    return port("rdma_port_ethernet_errors_total", values, type=kind, **labels)


def paused(direction, share):
    return port("rdma_port_pause_seconds_total", rising(share), direction=direction, priority=3)


def transport(kind, values):
    return port("rdma_port_transport_errors_total", values, type=kind)


def of_transport(alert, minute, kind, fault, near_miss, summary):
    return Case(alert, minute, transport(kind, fault), transport(kind, near_miss), PORT, summary)


def cable_errors(kind, values, end=("leaf1", 2)):
    return fabric_port("errors_total", values, end, type=kind)


def resources(values, limit):
    limits = device("rdma_resource_limit", limit, type="qp")
    return device("rdma_resources", values, type="qp") | limits


def shards(*numbers_by_host):
    gone = swept("rdma_fabric_shard_info", None, shard=0, shards=1)
    return gone | merged(
        swept("rdma_fabric_shard_info", 1, by=[name], shard=number, shards=3)
        for name, number in numbers_by_host
    )


def collector(name, values, **labels):
    return host(f"rdma_exporter_collector_{name}", values, **labels)


PORTS = [
    of_finding("RdmaPortDown", 5, "port_down", "critical", PORT, "node1 mlx5_0 port 1 is down."),
    of_finding(
        "RdmaInterfaceDown", 5, "netdev_down", "critical", PORT,
        "node1 mlx5_0 port 1 is down because its network interface is.",
        near_miss=finding("netdev_down", "info"),
    ),
    of_finding(
        "RdmaTooFewPorts", 5, "too_few_ports", "critical", HOST | SUBNET,
        "node1 has fewer active ports than expected on subnet compute.",
        device="", port="", subnet="compute",
    ),
    of_finding(
        "RdmaNoUsablePort", 5, "no_usable_port", "critical", HOST,
        "node1 has no active port that a job could use.", **WHOLE_HOST,
    ),
    Case(
        "RdmaRailDown", 5,
        finding("rail_down", "warning") | fabric_port("state_id", 1, ("leaf1", 1)),
        finding("rail_down", "warning", BRIEFLY),
        PORT,
        "node1 mlx5_0 port 1 is down. It has carried no traffic, but the other ports suggest that "
        "it should be up.",
    ),
    of_finding(
        "RdmaPortNotActive", 5, "port_not_active", "warning", PORT,
        "node1 mlx5_0 port 1 is Armed, or cannot say its state.",
    ),
    of_finding(
        "RdmaPortNotActive", 5, "port_not_active", "warning", HOST,
        "node1 has no active NVLink management port.", subject="management", **WHOLE_HOST,
    ),
    of_finding(
        "RdmaBondDegraded", 5, "bond_degraded", "warning", PORT,
        "A member of the bond of node1 mlx5_0 port 1 is down.",
    ),
    of_finding(
        "RdmaZeroGuid", 11, "zero_guid", "warning", PORT,
        "node1 mlx5_0 port 1 has no GUID, so rdma_cm cannot use it.",
    ),
    of_finding(
        "RdmaGidIndexDiffers", 11, "gid_differs", "warning", PORT,
        "node1 mlx5_0 port 1 has another GID index than most ports like it.",
    ),
    of_finding(
        "RdmaMtuDiffers", 11, "mtu_differs", "warning", PORT,
        "node1 mlx5_0 port 1 has another MTU than most ports like it.",
    ),
    of_finding(
        "RdmaArpFlux", 11, "arp_flux", "warning", HOST | {"subject": "192.0.2.0/24"},
        "RoCE interfaces of node1 share the IP subnet 192.0.2.0/24, and some answer no ARP "
        "request.",
        subject="192.0.2.0/24", **WHOLE_HOST,
    ),
    of_finding(
        "RdmaRailSlow", 11, "rail_slow", "warning", PORT,
        "node1 mlx5_0 port 1 is slower than most ports like it.",
    ),
    of_finding(
        "RdmaNoIpAddress", 11, "no_ip_address", "warning", PORT,
        "node1 mlx5_0 port 1 is active, but has no interface that is up with an IP address.",
    ),
    of_counter(
        "RdmaPortFlapping", 16, "link_downed", steps(9, 10, 11, 12), steps(9, 10, 11),
        "node1 mlx5_0 port 1 went down 3 times in the last hour.",
    ),
    of_finding(
        "RdmaPortDegraded", 6, "link_degraded", "warning", PORT,
        "node1 mlx5_0 port 1 runs below its expected rate.",
    ),
    Case(
        "RdmaPortFlapping", 16,
        ethernet("link_down", steps(9, 10, 11, 12)),
        # Each member of a bond has dropped twice.
        merged(ethernet("link_down", steps(9, 10, 11), member=name) for name in ("eth0", "eth1")),
        PORT, "node1 mlx5_0 port 1 went down 3 times in the last hour.",
    ),
    Case(
        "RdmaPortErrors", 16, ethernet("crc", rising(2)),
        ethernet("crc", rising(0.9)) | ethernet("received_discards", rising(50)),
        PORT | {"type": "crc"}, "node1 mlx5_0 port 1 counts 2 crc a second.",
    ),
    Case(
        "RdmaPortErrors", 32,
        errors("symbol_error", bursts(5000, every=10)), errors("symbol_error", bursts(5, every=10)),
        PORT | {"type": "symbol_error"}, "node1 mlx5_0 port 1 counts 16.7 symbol_error a second.",
    ),
    Case(
        # The counter fills up within two minutes, and its rate then reads 0.
        "RdmaPortErrors", 29,
        errors("symbol_error", steps(0, 0, 35535, 65535, every=3))
        | port("rdma_port_at_ceiling", "_x9 " + steady(1), type="symbol_error"),
        errors("symbol_error", steps(0, 0, 35535, 65534, every=3)),
        PORT | {"type": "symbol_error"}, "node1 mlx5_0 port 1 counts 218 symbol_error a second.",
    ),
    of_finding(
        "RdmaPfcDiffers", 11, "pfc_differs", "warning", PORT,
        "node1 mlx5_0 port 1 has other priority flow control or DSCP settings than ports like it.",
    ),
    of_finding(
        "RdmaModuleAlarm", 6, "module_alarm", "warning", PORT,
        "The transceiver of node1 mlx5_0 port 1 reads past one of its own limits.",
    ),
    of_finding(
        "RdmaPauseStorm", 3, "pause_storm", "warning", PORT,
        "node1 mlx5_0 port 1 is in a pause storm.",
    ),
    *(
        Case(
            "RdmaPauseStorm", 40,
            finding("pause_storm", "warning") | paused(direction, 0.9),
            paused(direction, 0.05),
            PORT, f"node1 mlx5_0 port 1 is in a pause storm: {who} for 90% of the time.",
        )
        for direction, who in [
            ("received", "the switch stops this host"),
            ("transmitted", "this host stops the switch"),
        ]
    ),
    Case(
        "RdmaPortPaused", 40,
        paused("received", 0.2), paused("received", 0.09) | paused("transmitted", 0.2),
        PORT, "The switch pauses node1 mlx5_0 port 1 for 20% of the time.",
    ),
    Case(
        "RdmaPortErrors", 16,
        # The fabric counts the same errors.
        errors("symbol_error", rising(0.05)) | cable_errors("symbol_error", rising(0.05), NODE1),
        errors("symbol_error", rising(0.03))
        | errors("link_error_recovery", steps(0, 200))
        | errors("port_rcv_switch_relay_errors", rising(50))
        | port_info(name="mlx5_9", function="management")
        | errors("symbol_error", rising(50), device="mlx5_9"),
        PORT | {"type": "symbol_error"},
        "node1 mlx5_0 port 1 counts 0.05 symbol_error a second.",
    ),
    Case(
        "RdmaPortIntegrityErrors", 6,
        errors("local_link_integrity_errors", steps(3, 4)),
        errors("local_link_integrity_errors", 3),
        PORT | {"type": "local_link_integrity_errors"},
        "node1 mlx5_0 port 1 counted local_link_integrity_errors in the last 5 minutes.",
    ),
    of_counter(
        "RdmaPortCongested", 35, "transmit_wait_ticks", rising(2e6), rising(9e5),
        "node1 mlx5_0 port 1 waits 2M ticks a second to send.",
    ),
    Case(
        "RdmaPortDiscards", 16,
        errors("port_xmit_discards", rising(2)), errors("port_xmit_discards", rising(0.9)),
        PORT | {"type": "port_xmit_discards"},
        "node1 mlx5_0 port 1 discards 2 outgoing packets a second.",
    ),
    Case(
        "RdmaPortSaturated", 35,
        port("rdma_port_transmitted_bytes_total", rising(0.95 * RATE)),
        port("rdma_port_transmitted_bytes_total", rising(1.7 * RATE))
        | port("rdma_port_bond_members", 2),
        PORT, "node1 mlx5_0 port 1 sends at 95% of its rate.",
    ),
    of_counter(
        "RdmaRoceSlowRestarts", 16, "hw_roce_slow_restart", rising(11), rising(9),
        "node1 mlx5_0 port 1 goes into slow restart 11 times a second.",
    ),
    Case(
        "RdmaPortCounterAtCeiling", 16,
        port("rdma_port_at_ceiling", 1, type="symbol_error")
        | fabric_port("at_ceiling", 1, NODE1, type="symbol_error"),
        merged(
            port("rdma_port_at_ceiling", 1, type=kind)
            for kind in ["port_xmit_wait", *TRAFFIC_COUNTERS]
        ),
        PORT | {"type": "symbol_error"},
        "symbol_error of node1 mlx5_0 port 1 is stuck at its ceiling, so its rate reads 0.",
    ),
]

TASK = {"device": "", "port": "", "subject": "glusterd"}
UNIDENTIFIED = host("rdma_unidentified_stuck_tasks", 2)
CONNECTIONS = [
    of_transport(
        "RdmaRemoteInvalidRequests", 6, "remote_invalid_request", steps(7, 8), 7,
        'Requests on node1 mlx5_0 port 1 failed with "remote invalid request" in the last 10 '
        "minutes.",
    ),
    of_transport(
        "RdmaLocalLengthErrors", 6, "local_length_error", steps(7, 8), 7,
        'Messages on node1 mlx5_0 port 1 failed with "local length error" in the last 10 minutes.',
    ),
    of_transport(
        "RdmaRetriesExhausted", 6, "retries_exceeded", steps(7, 8), 7,
        'Connections of node1 mlx5_0 port 1 ended with "transport retry counter exceeded" in the '
        "last 10 minutes.",
    ),
    Case(
        # bnxt_re has one counter that is of both types.
        "RdmaAckTimeouts", 16,
        transport("ack_timeout", rising(10_000)) | transport("retransmit", rising(10_000)),
        transport("ack_timeout", rising(0.9)),
        PORT, "node1 mlx5_0 port 1 misses 10k acknowledgements a second.",
    ),
    Case(
        "RdmaPacketLoss", 16,
        transport("retransmit", rising(500)) | transport("sequence_error", rising(20))
        | transport("discard", rising(1)),
        transport("retransmit", rising(9)) | transport("sequence_error", rising(9))
        | transport("discard", steps(0, 1_000_000)) | transport("out_of_buffer", rising(500)),
        PORT,
        "node1 mlx5_0 port 1 loses packets; 500 retransmit a second; 20 sequence_error a second.",
    ),
    Case(
        "RdmaPacketLoss", 32,
        transport("retransmit", bursts(30_000, every=10)),
        transport("retransmit", bursts(2000, every=10)),
        PORT, "node1 mlx5_0 port 1 loses packets; 100 retransmit a second.",
    ),
    # An older exporter has only the drivers' own counters.
    of_counter(
        "RdmaRemoteInvalidRequests", 6, "hw_req_remote_invalid_request", steps(7, 8), 7,
        'Requests on node1 mlx5_0 port 1 failed with "remote invalid request" in the last 10 '
        "minutes.",
    ),
    Case(
        "RdmaRemoteInvalidRequests", 6,
        merged(port(f"rdma_port_hw_{queue}_num_rire_total", steps(7, 8)) for queue in ("sq", "rq")),
        port("rdma_port_hw_sq_num_rire_total", steps(7, 0)),
        PORT,
        'Requests on node1 mlx5_0 port 1 failed with "remote invalid request" in the last 10 '
        "minutes.",
    ),
    of_counter(
        "RdmaLocalLengthErrors", 6, "hw_resp_local_length_error", steps(7, 8), 7,
        'Messages on node1 mlx5_0 port 1 failed with "local length error" in the last 10 minutes.',
    ),
    of_counter(
        "RdmaRetriesExhausted", 6, "hw_req_transport_retries_exceeded", steps(7, 8), 7,
        'Connections of node1 mlx5_0 port 1 ended with "transport retry counter exceeded" in the '
        "last 10 minutes.",
    ),
    of_counter(
        "RdmaAckTimeouts", 16, "hw_local_ack_timeout_err", rising(2), rising(0.9),
        "node1 mlx5_0 port 1 misses 2 acknowledgements a second.",
    ),
    of_finding(
        "RdmaQueuePairsInError", 1, "qp_error", "warning", DEVICE,
        "Queue pairs on node1 mlx5_0 stay in the error state.",
        near_miss=device("rdma_queue_pairs", 5, qp_type="rc", state="err"),
    ),
    of_finding(
        "RdmaTaskStuck", 1, "stuck_task", "critical", HOST | TASK,
        "glusterd on node1 is stuck in the kernel's RDMA code.",
        near_miss=finding("stuck_task", "warning", **TASK), **TASK,
    ),
    of_finding(
        "RdmaTaskStuckElsewhere", 6, "stuck_task", "warning", HOST | TASK,
        "glusterd on node1 uses RDMA and is stuck in the kernel, perhaps for another reason.",
        **TASK,
    ),
    Case(
        "RdmaTaskStuck", 6,
        UNIDENTIFIED | finding("stuck_task", "critical", **TASK),
        host("rdma_unidentified_stuck_tasks", 0),
        HOST | TASK, "glusterd on node1 is stuck in the kernel's RDMA code.",
    ),
    Case(
        "RdmaTaskStuckUnidentified", 6,
        UNIDENTIFIED | finding("stuck_task", "info", **WHOLE_HOST),
        host("rdma_unidentified_stuck_tasks", steps(2, 0, every=3)),
        HOST,
        "node1 has threads that are stuck in the kernel, and the exporter lacks the privilege to "
        "see whether RDMA is the cause.",
    ),
    of_finding(
        "RdmaMemlockLow", 1, "memlock_low", "warning", HOST | TASK,
        "glusterd on node1 uses RDMA, and may lock under 1 MiB of memory.",
        near_miss=finding("memlock_low", "info", **TASK), **TASK,
    ),
    of_finding(
        "RdmaResourceNearLimit", 6, "resource_near_limit", "warning", DEVICE | {"subject": "qp"},
        "node1 mlx5_0 is near a limit: qp.", port="", subject="qp",
    ),
    Case(
        "RdmaResourceLeak", 210,
        resources(rising(1), limit=50_000), resources(steps(10, 30_000, every=170), limit=50_000),
        DEVICE | {"type": "qp"},
        "node1 mlx5_0 holds 12.6k qp objects, more each hour, and is on course to run out.",
    ),
    Case(
        "RdmaResourceLeak", 210,
        resources(rising(2), limit=None), resources(rising(2), limit=16_000_000),
        DEVICE | {"type": "qp"},
        "node1 mlx5_0 holds 25.2k qp objects, more each hour, and is on course to run out.",
    ),
]

GONE = steps(1, None)
CARD = {"subject": "0000:21:00.0", **WHOLE_HOST}
ADAPTERS = [
    of_finding(
        "RdmaAdapterMissing", 11, "adapter_missing", "warning", HOST | CARD,
        "The RDMA card at 0000:21:00.0 of node1 has no driver or no RDMA device.", **CARD,
    ),
    Case(
        "RdmaAdapterVanished", 20,
        adapter(GONE) | finding("adapter_missing", "warning", "_x5 " + steady(1), **CARD),
        adapter(GONE, name="mlx5_7", function="virtual"),
        DEVICE, "node1 mlx5_0 has vanished.",
    ),
    *(
        Case(
            "RdmaAdapterFaults", 6, where(name, steps(7, 8)), where(name, 7),
            DEVICE, "node1 mlx5_0 counted faults of its own in the last 10 minutes.",
        )
        for where, name in [
            (port, "rdma_port_hw_unrecoverable_err_total"),
            (device, "rdma_device_hw_no_completion_cmds_total"),
        ]
    ),
    of_finding(
        "RdmaAdapterUnhealthy", 1, "adapter_unhealthy", "warning", DEVICE,
        "The firmware or the PCIe link of node1 mlx5_0 reports a fatal error.",
        near_miss=device("rdma_device_pcie_errors_total", rising(1), severity="correctable"),
        port="",
    ),
    of_finding(
        "RdmaOverheating", 6, "overheating", "warning", DEVICE,
        "node1 mlx5_0 is hotter than its own limit.", port="",
    ),
    of_finding(
        "RdmaProviderMissing", 11, "provider_missing", "warning", HOST,
        "libibverbs on node1 has no provider for some of its devices, so no program can open them.",
        port="",
    ),
    of_finding(
        "RdmaModuleMissing", 11, "module_missing", "warning", DEVICE | {"subject": "uverbs"},
        "node1 mlx5_0 lacks uverbs, which RDMA programs need.", port="", subject="uverbs",
    ),
    Case(
        # Long enough to outlast the range in which the rule looks for its own last value.
        "RdmaAdapterVanished", 70,
        adapter(GONE),
        # One is renamed, one replaced, and a host stops answering.
        adapter(GONE) | adapter(name="ibp1s0", node_guid="0xa10")
        | adapter(GONE, name="mlx5_1") | adapter(name="mlx5_1", node_guid="0xe0")
        | adapter(GONE, "node2") | host("rdma_devices", GONE, instance="node2")
        | adapter(GONE, name="mlx5_7", function="virtual"),
        DEVICE, "node1 mlx5_0 has vanished.",
    ),
    Case(
        "RdmaAdapterHung", 16,
        adapter(GONE) | finding("device_hung", "critical", port="")
        | device("rdma_device_hw_no_completion_cmds_total", rising(1))
        | collector("success", steps(1, 0), collector="port", device="mlx5_0"),
        finding("device_hung", "critical", BRIEFLY, port=""),
        DEVICE, "node1 mlx5_0 does not answer reads.",
    ),
    of_finding(
        "RdmaPcieDegraded", 16, "pcie_degraded", "warning", DEVICE,
        "The PCIe link of node1 mlx5_0 is slower or narrower than both of its ends support.",
        port="",
    ),
    of_finding(
        "RdmaModuleMissing", 11, "module_missing", "warning", HOST | {"subject": "rdma_ucm"},
        "node1 lacks rdma_ucm, which RDMA programs need.", device="", port="", subject="rdma_ucm",
    ),
    Case(
        "RdmaFirmwareDrift", 60,
        adapter(name="mlx5_5", board_id="MT_2", firmware_version="28.1")
        | adapter(1, "node2", "mlx5_5", board_id="MT_2", firmware_version="28.2"),
        adapter(name="mlx5_5", board_id="MT_2", firmware_version="28.1")
        | adapter(name="mlx5_6", firmware_version=""),
        {"board_id": "MT_2"},
        "Adapters of type MT_2 run 2 firmware versions; 28.1, as on node1 mlx5_5; 28.2, as on "
        "node2 mlx5_5.",
    ),
]

UNNAMED = {"by": ["admin1"], "subnet": "", "method": "walk"}
FAILOVER = "1 1 stale"
SUBNET_MANAGERS = [
    Case(
        "RdmaMultipleMasters", 1,
        census("rdma_sm_masters", 2, method="walk") | manager("0x9", "tenant7", 3),
        merged(census("rdma_sm_masters", 1, device=one, **UNNAMED) for one in ("ib0", "ib1")),
        SUBNET, "Subnet compute has 2 master subnet managers; admin1 (0x1); tenant7 (0x9).",
    ),
    Case(
        "RdmaUnexpectedSubnetManager", 1,
        manager("0x9", "tenant7", 2)
        | census("rdma_finding", 1, check="unexpected_sm", severity="critical", subject="0x9"),
        manager("0x9", "admin3", 2) | finding("local_sm", "info"),
        SUBNET | {"subject": "0x9"},
        "Subnet compute has an unexpected subnet manager, 0x9, on tenant7.",
    ),
    Case(
        "RdmaNoSubnetManager", 3,
        census("rdma_sm_masters", 0, method="walk")
        | census("rdma_sm_orphaned_ports", 34, method="walk")
        | merged(finding("no_subnet_manager", "critical", instance=x) for x in ("node2", "node1")),
        finding("no_subnet_manager", "critical", FAILOVER),
        SUBNET,
        "Subnet compute has ports that no subnet manager serves, such as node1 mlx5_0 port 1.",
    ),
    Case(
        "RdmaOrphanedPorts", 3,
        census("rdma_sm_orphaned_ports", 34, method="walk"),
        census("rdma_sm_orphaned_ports", steps(0, 0, 34, every=1), method="walk"),
        SUBNET,
        "34 ports of subnet compute point at a LID where no master answers, as seen from admin1 "
        "mlx5_0 port 1.",
    ),
    Case(
        "RdmaMasterChanged", 9,
        census("rdma_sm_master_changes_total", steps(3, 4))
        | manager("0x1", "admin1", steps(3, 2)) | manager("0x2", "admin2", steps(2, 3))
        | merged(port("rdma_port_sm_lid", steps(1, 2), instance=x) for x in ("node1", "node2")),
        census("rdma_sm_master_changes_total", steps(3, 0)),
        SUBNET,
        "The master of subnet compute changed in the last 15 minutes; admin2 is master now.",
    ),
    Case(
        "RdmaSmLidChanged", 8,
        merged(port("rdma_port_sm_lid", steps(1, 2), instance=x) for x in ("node1", "node2")),
        host_port("node1", "mlx5_0", state=steps(2, 4), sm_lid=steps(0, 1)),
        SUBNET,
        "Ports of subnet compute got a new SM LID in the last 10 minutes, such as node1 mlx5_0 "
        "port 1.",
    ),
    Case(
        "RdmaSmLidDisagreement", 6,
        port("rdma_port_sm_lid", 23, instance="node2"),
        # A port that is down, and two subnets that have no names.
        host_port("node2", "mlx5_0", state=1, sm_lid=23)
        | host_port("node1", "mlx5_3", state=4, sm_lid=3)
        | host_port("node1", "mlx5_4", state=4, sm_lid=4),
        SUBNET,
        "Ports of subnet compute disagree on their SM LID; 1 with LID 1, such as node1 mlx5_0 "
        "port 1; 1 with LID 23, such as node2 mlx5_0 port 1.",
    ),
    Case(
        "RdmaSmCensusIncomplete", 16,
        census("rdma_sm_census_complete", 0, by=["admin1"]),
        census("rdma_sm_census_complete", steps(1, 0)),
        PORT | {"instance": "admin1"},
        "Some ports do not answer admin1 mlx5_0 port 1, so a subnet manager may go unseen.",
    ),
]

FABRIC = [
    Case(
        "RdmaCableDown", 5,
        fabric_port("state_id", 1) | cable(("nas1", 1), None),
        # node1 speaks for its own link, and one exporter has yet to see the uplink come back.
        fabric_port("state_id", 1, ("leaf1", 1))
        | fabric_port("state_id", 1, UPLINK, by=["admin2"]),
        CABLE, "The link from leaf1 port 2 to nas1 port 1 is down.",
    ),
    Case(
        "RdmaCableFlapping", 16,
        merged(
            fabric_port("link_downed_total", steps(0, 1, 2, 3), end)
            for end in [("leaf1", 2), ("nas1", 1)]
        ),
        fabric_port("link_downed_total", steps(0, 1, 2)),
        CABLE, "The link from leaf1 port 2 to nas1 port 1 went down 3 times in the last hour.",
    ),
    Case(
        "RdmaCableDegraded", 6,
        fabric_port("rate_bytes_per_second", RATE // 4)
        | fabric_finding("link_degraded", "warning", "0xb0/1"),
        # The check lets a slow cable pass if most cables like it run the same.
        fabric_port("rate_bytes_per_second", RATE // 4),
        CABLE,
        "The link from leaf1 port 2 to nas1 port 1 runs at 25% of the rate that both ends have "
        "enabled.",
    ),
    Case(
        "RdmaCableDegraded", 11,
        SLOW_CABLE | finding("rail_slow", "warning")
        | fabric_finding("link_degraded", "warning", "0xa10/1"),
        fabric_finding("link_degraded", "warning", "0xa10/1", BRIEFLY),
        cable_labels(("leaf1", 1)),
        "The link from leaf1 port 1 to node1 port 1 runs at 50% of the rate that both ends have "
        "enabled.",
    ),
    of_cable_finding(
        "RdmaCableDegraded", 6, "link_degraded",
        "The link from leaf1 port 9 to spine1 port 1 runs below its planned rate.",
    ),
    of_cable_finding(
        "RdmaCableBitErrors", 16, "cable_errors",
        "The link from leaf1 port 9 to spine1 port 1 has more errors than a sound cable of its "
        "rate would have.",
    ),
    of_cable_finding(
        "RdmaCableModuleAlarm", 6, "module_alarm",
        "A transceiver of the link from leaf1 port 9 to spine1 port 1 reads past one of its own "
        "limits.",
    ),
    Case(
        "RdmaCableDown", 5,
        fabric_finding("cable_down", "warning", "0xc0/3", where="leaf1 port 3 to spine2 port 1"),
        # The link to a switch's own aggregation node comes and goes with SHARP.
        cable(("leaf1", 2), None) | cable(("nas1", 1), None) | fabric_port("state_id", 1)
        | cable(("leaf1", 2), remote_node_desc="Mellanox Technologies Aggregation Node"),
        SUBNET | {"node_guid": "0xc0", "port": 3, "where": "leaf1 port 3 to spine2 port 1"},
        "The link from leaf1 port 3 to spine2 port 1 is down.",
    ),
    Case(
        "RdmaCableErrors", 32,
        cable_errors("symbol_error", bursts(5000, every=10), UPLINK),
        cable_errors("symbol_error", steps(0, 5000, every=18), UPLINK)
        | cable_errors("symbol_error", bursts(5, every=10)),
        cable_labels(UPLINK) | {"type": "symbol_error"},
        "leaf1 port 9, cabled to spine1 port 1, counts 16.7 symbol_error a second.",
    ),
    Case(
        # The counter goes from 0 to full between two sweeps. The near miss leaves it one short.
        "RdmaCableErrors", 29,
        cable_errors("symbol_error", steps(0, 65535, every=6))
        | fabric_port("at_ceiling", "_x6 " + steady(1), type="symbol_error"),
        cable_errors("symbol_error", steps(0, 65534, every=6)),
        CABLE | {"type": "symbol_error"},
        "leaf1 port 2, cabled to nas1 port 1, counts 218 symbol_error a second.",
    ),
    Case(
        "RdmaCableErrors", 16,
        fabric_port("fec_uncorrectable_blocks_total", rising(2)),
        fabric_port("fec_uncorrectable_blocks_total", rising(0.9)),
        CABLE | {"type": "fec_uncorrectable_blocks"},
        "leaf1 port 2, cabled to nas1 port 1, counts 2 fec_uncorrectable_blocks a second.",
    ),
    Case(
        "RdmaCableIntegrityErrors", 7,
        cable_errors("local_link_integrity_errors", steps(0, 1, every=6)),
        # The port's counters could not be read at first, so this count may be old.
        cable_errors("local_link_integrity_errors", "_x6 " + steady(1))
        | fabric_port("link_downed_total", "_x6 " + steady(0)),
        CABLE | {"type": "local_link_integrity_errors"},
        "leaf1 port 2, cabled to nas1 port 1, counted local_link_integrity_errors in the last 5 "
        "minutes.",
    ),
    Case(
        "RdmaCableCongested", 35,
        fabric_port("transmit_wait_seconds_total", rising(0.25))
        | fabric_port("transmit_wait_ticks_total", rising(1e8)),
        fabric_port("transmit_wait_seconds_total", rising(0.09))
        | fabric_port("transmit_wait_ticks_total", rising(4e7)),
        CABLE, "leaf1 port 2 waits 25% of the time to send to nas1 port 1.",
    ),
    Case(
        "RdmaCableErrors", 16,
        cable_errors("port_rcv_errors", rising(2), UPLINK),
        # Above the threshold if both exporters' counts were added.
        cable_errors("port_rcv_errors", rising(0.9), UPLINK),
        cable_labels(UPLINK) | {"type": "port_rcv_errors"},
        "leaf1 port 9, cabled to spine1 port 1, counts 2 port_rcv_errors a second.",
    ),
    Case(
        "RdmaCableIntegrityErrors", 6,
        cable_errors("excessive_buffer_overrun_errors", steps(3, 4)),
        cable_errors("excessive_buffer_overrun_errors", 3),
        CABLE | {"type": "excessive_buffer_overrun_errors"},
        "leaf1 port 2, cabled to nas1 port 1, counted excessive_buffer_overrun_errors in the last "
        "5 minutes.",
    ),
    Case(
        "RdmaCableCongested", 35,
        fabric_port("transmit_wait_ticks_total", rising(2e6)),
        fabric_port("transmit_wait_ticks_total", rising(9e5)),
        CABLE, "leaf1 port 2 waits 2M ticks a second to send to nas1 port 1.",
    ),
    Case(
        "RdmaCableDiscards", 16,
        cable_errors("port_xmit_discards", rising(2)),
        cable_errors("port_xmit_discards", rising(0.9)),
        CABLE | {"type": "port_xmit_discards"},
        "leaf1 port 2 discards 2 packets a second for nas1 port 1.",
    ),
    Case(
        "RdmaCableSaturated", 35,
        fabric_port("transmitted_bytes_total", rising(0.95 * RATE)),
        fabric_port("transmitted_bytes_total", rising(0.85 * RATE)),
        CABLE, "leaf1 port 2 sends to nas1 port 1 at 95% of the link's rate.",
    ),
    Case(
        "RdmaCableCounterAtCeiling", 16,
        fabric_port("at_ceiling", 1, type="link_downed"),
        merged(
            fabric_port("at_ceiling", 1, type=kind)
            for kind in ["port_xmit_wait", *TRAFFIC_COUNTERS]
        )
        | fabric_port("at_ceiling", 1, ("leaf1", 3), type="link_downed"),
        CABLE | {"type": "link_downed"},
        "link_downed of leaf1 port 2, cabled to nas1 port 1, is stuck at its ceiling, so its rate "
        "reads 0.",
    ),
    Case(
        # An exporter that predates the check switch_down, and the LIDs of switches.
        "RdmaSwitchUnreachable", 8,
        switch("spine1", GONE) | NO_SWITCH_LIDS
        | census("rdma_fabric_unreachable_nodes", steps(0, 1), node_type="switch"),
        # A switch that has been replaced is counted for an hour, and has no finding.
        census("rdma_fabric_unreachable_nodes", 5, node_type="ca")
        | census("rdma_fabric_unreachable_nodes", 1, node_type="switch"),
        SUBNET, "Subnet compute has lost 1 of its switches; spine1.",
    ),
    of_fabric_finding(
        "RdmaSwitchUnreachable", 70, "switch_down", "critical", "spine7",
        "spine7 does not answer.",
    ),
    of_fabric_finding(
        "RdmaFabricOverheating", 6, "overheating", "warning", "leaf1",
        "A sensor is hotter than its own limit at leaf1.",
    ),
    of_fabric_finding(
        "RdmaFanFailed", 6, "fan_failed", "warning", "leaf1", "A fan has failed in leaf1."
    ),
    of_fabric_finding(
        "RdmaMiscabled", 12, "miscabled", "warning", "leaf1 port 5 and leaf1 port 6",
        "The cabling differs from the plan at leaf1 port 5 and leaf1 port 6.",
    ),
    of_fabric_finding(
        "RdmaNoStandbySm", 12, "no_standby_sm", "warning", "head2 mlx5_0",
        "The master of subnet compute has no standby; see head2 mlx5_0.",
    ),
]

SM_JOB = {"collector": "sm", "device": "mlx5_0", "port": 1}
EXPORTER = [
    Case(
        "RdmaExporterDown", 70,
        host("up", steps(1, 0)) | host("rdma_exporter_build_info", GONE, version="1"),
        series("up", 0, instance="node1", job="database"),
        HOST | {"job": "hosts"}, "The exporter on node1 (job hosts) does not answer.",
    ),
    Case(
        "RdmaExporterDown", 6,
        host("up", 0, instance="node3", rdma_role="node"),
        host("up", steps(0, 1, every=3), instance="node3", rdma_role="node"),
        {"instance": "node3", "job": "hosts"}, "The exporter on node3 (job hosts) does not answer.",
    ),
    Case(
        "RdmaCollectorFailing", 11,
        collector("success", 0, **SM_JOB), collector("success", steps(0, 1, 0), **SM_JOB),
        HOST | SM_JOB, "The sm collector fails on node1 mlx5_0 port 1.",
    ),
    Case(
        "RdmaCollectorUnavailable", 11,
        collector("success", 0, **SM_JOB)
        | collector("unavailable", 1, collector="sm", reason="umad_permission"),
        collector("unavailable", 1, collector="resource", reason="no_verbs"),
        HOST | {"collector": "sm", "reason": "umad_permission"},
        "The sm collector on node1 lacks something that it needs: umad_permission.",
    ),
    Case(
        "RdmaProcessesHidden", 16,
        merged(
            collector("blind_spot", 1, collector=name, reason="pid_namespace")
            for name in ("task", "connection")
        ),
        collector("blind_spot", 1, collector="task", reason="no_privilege")
        | collector("blind_spot", 1, collector="connection", reason="cgroup_namespace"),
        HOST,
        "The exporter on node1 cannot see the host's processes, and so misses stuck tasks and the "
        "owners of resources.",
    ),
    Case(
        "RdmaCollectorTruncated", 16,
        collector("truncated", 1, collector="connection", device="mlx5_0"),
        collector("truncated", GONE, collector="connection", device="mlx5_0"),
        DEVICE | {"collector": "connection"},
        "The connection collector on node1 mlx5_0 stops early, so its counts are too low.",
    ),
    Case(
        "RdmaReadErrors", 35,
        device("rdma_exporter_read_errors_total", rising(0.1)),
        device("rdma_exporter_read_errors_total", steps(0, 40)),
        DEVICE, "Some files of node1 mlx5_0 keep failing to read.",
    ),
    of_finding(
        "RdmaCountersHidden", 11, "counters_hidden", "warning", DEVICE,
        "The counters of node1 mlx5_0 are hidden from the exporter.", port="",
    ),
    Case(
        "RdmaShardMissing", 11,
        shards(("admin1", 0), ("admin2", 2)),
        shards(("admin1", 0), ("admin2", 1), ("admin3", 2), ("admin4", 2)),
        SUBNET | {"shards": 3, "present": 2},
        "Only 2 of the 3 shards of subnet compute are swept; admin1 has shard 0; admin2 has shard "
        "2.",
    ),
    Case(
        "RdmaFabricNotSwept", 16,
        swept("rdma_fabric_shard_info", GONE, by=["admin1"], subnet="storage", shard=0, shards=1),
        # One of two exporters has gone, and the other's subnet has been given its name.
        swept("rdma_fabric_shard_info", GONE, by=["admin2"], shard=0, shards=1)
        | swept("rdma_fabric_shard_info", GONE, by=["admin1"], subnet="", shard=0, shards=1),
        {"instance": "admin1", "subnet": "storage"},
        "Nothing sweeps subnet storage, as admin1 did within the last day.",
    ),
]

CASES = PORTS + CONNECTIONS + ADAPTERS + SUBNET_MANAGERS + FABRIC + EXPORTER
