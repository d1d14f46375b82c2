"""A healthy cluster as promtool's input series, with what tends to raise false alarms.

Every alert is tested against it. Values are in promtool's notation, one for each minute.

    compute: node1 mlx5_0 - leaf1/1     storage: node1 and node2 mlx5_1, with another SM
             nas1         - leaf1/2     unused:  node1 mlx5_2, and leaf1/3
             spine1/1     - leaf1/9
             node2 mlx5_0

admin1 runs the master and admin2 a standby. Both sweep all of compute. nas1 has no exporter.
"""

MINUTES = 300
RATE = 25_000_000_000
SWEEPERS = ("admin1", "admin2")
GUIDS = {"node1": "0xa10", "node2": "0xa20", "nas1": "0xb0", "leaf1": "0xc0", "spine1": "0xd0"}
CABLES = [(("leaf1", 1), ("node1", 1)), (("leaf1", 2), ("nas1", 1)), (("leaf1", 9), ("spine1", 1))]
FAR_END = {**dict(CABLES), **{far: near for near, far in CABLES}}
SUBNETS = {"mlx5_0": "compute", "mlx5_1": "storage", "mlx5_2": ""}


def steady(value):
    return f"{value}+0x{MINUTES}"


def rising(per_second):
    return f"0+{per_second * 60:f}x{MINUTES}"


def steps(*values, every=5):
    """Each value for some minutes, and the last to the end. None is a series that has gone."""
    early = [f"{value}+0x{every - 1}" for value in values[:-1]]
    return " ".join([*early, "stale" if values[-1] is None else steady(values[-1])])


def series(name, values, /, **labels):
    """Clusters are dictionaries, and later entries replace earlier ones. None leaves one out."""
    pairs = ",".join(f'{key}="{text}"' for key, text in sorted(labels.items()) if text != "")
    return {f"{name}{{{pairs}}}": steady(values) if isinstance(values, int) else values}


def minutes(*values):
    """One value for each minute, and the last to the end. None is a minute without the series."""
    words = ["stale" if value is None else str(value) for value in values]
    return " ".join(words if values[-1] is None else [*words[:-1], steady(values[-1])])


def bursts(size, every):
    """A counter that jumps by so much every so many minutes."""
    return steps(*range(0, size * MINUTES // every, size), every=every)


def merged(parts):
    return {name: values for part in parts for name, values in part.items()}


def host(name, values, /, instance="node1", **labels):
    return series(name, values, instance=instance, **{"job": "hosts", **labels})


def device(name, values, /, device="mlx5_0", **labels):
    return host(name, values, device=device, **labels)


def port(name, values, /, **labels):
    return device(name, values, port=1, **labels)


def finding(check, severity, values=1, **labels):
    labels = {"device": "mlx5_0", "port": 1, **labels}
    labels.setdefault("subnet", SUBNETS.get(labels["device"], ""))
    return host("rdma_finding", values, check=check, severity=severity, **labels)


def swept(name, values, /, by=SWEEPERS, **labels):
    labels = {"job": "sweepers", "subnet": "compute", **labels}
    return merged(series(name, values, instance=one, **labels) for one in by)


def census(name, values, /, **labels):
    return swept(name, values, **{"device": "mlx5_0", "port": 1, **labels})


def manager(guid, runs_on, state, **labels):
    info = census("rdma_sm_info", 1, sm_guid=guid, sm_node_desc=runs_on, sm_lid=1, **labels)
    return info | census("rdma_sm_state_id", state, sm_guid=guid, **labels)


def fabric_port(name, values, end=("leaf1", 2), /, **labels):
    return swept(f"rdma_fabric_port_{name}", values, node_guid=GUIDS[end[0]], port=end[1], **labels)


def cable_labels(end=("leaf1", 2), far=None):
    far = far or FAR_END[end]
    return {
        "subnet": "compute",
        "node_guid": GUIDS[end[0]],
        "port": end[1],
        "node_desc": end[0],
        "node_type": "switch" if end[0] in ("leaf1", "spine1") else "ca",
        "remote_node_guid": GUIDS[far[0]],
        "remote_port": far[1],
        "remote_node_desc": far[0],
    }


def cable(end, values=1, far=None, **labels):
    return swept("rdma_fabric_port_info", values, **{**cable_labels(end, far), **labels})


def switch(name, values=1):
    labels = {"node_guid": GUIDS[name], "node_desc": name, "node_type": "switch"}
    return swept("rdma_fabric_node_info", values, **labels)


def fabric_finding(check, severity, subject, values=1, **labels):
    return swept("rdma_finding", values, check=check, severity=severity, subject=subject, **labels)


def adapter(values=1, instance="node1", name="mlx5_0", **labels):
    labels = {
        "node_guid": GUIDS[instance][:-1] + name[-1],
        "board_id": "MT_1",
        "firmware_version": "20.39",
        "function": "physical",
        **labels,
    }
    where = {"instance": instance, "device": name}
    return (
        device("rdma_device_info", values, **where, **labels)
        | device("rdma_exporter_collector_success", values, **where, collector="port")
    )


def port_info(values=1, instance="node1", name="mlx5_0", **labels):
    labels = {"subnet": SUBNETS.get(name, ""), "function": "physical", **labels}
    guid = GUIDS[instance][:-1] + name[-1]
    return port("rdma_port_info", values, instance=instance, device=name, node_guid=guid, **labels)


def host_port(instance, name, state, sm_lid, **labels):
    where = {"instance": instance, "device": name}
    return (
        port_info(1, instance, name, **labels)
        | port("rdma_port_state_id", state, **where)
        | port("rdma_port_sm_lid", sm_lid, **where)
    )


def target(instance, job):
    where = {"instance": instance, "job": job}
    return series("up", 1, **where) | series("rdma_exporter_build_info", 1, version="1", **where)


HEALTHY = merged([
    *(target(one, "sweepers") for one in SWEEPERS),
    *(
        target(one, "hosts")
        | host("rdma_devices", 2, instance=one)
        | adapter(1, one, "mlx5_0")
        | adapter(1, one, "mlx5_1")
        | host_port(one, "mlx5_0", state=4, sm_lid=1)
        | host_port(one, "mlx5_1", state=4, sm_lid=7)
        for one in ("node1", "node2")
    ),
    port("rdma_port_rate_bytes_per_second", RATE),
    host_port("node1", "mlx5_2", state=1, sm_lid=0),
    finding("port_down", "info", device="mlx5_2"),
    finding("no_ip_address", "info"),
    *(
        cable(end)
        | fabric_port("state_id", 4, end)
        | fabric_port("link_downed_total", 0, end)
        | fabric_port("rate_bytes_per_second", RATE, end)
        | fabric_port("expected_rate_bytes_per_second", RATE, end)
        for end in FAR_END
    ),
    fabric_port("state_id", 1, ("leaf1", 3)),
    switch("leaf1"),
    switch("spine1"),
    fabric_port("lid", 5, ("leaf1", 0)),
    fabric_port("lid", 6, ("spine1", 0)),
    swept("rdma_fabric_shard_info", 1, shard=0, shards=1),
    census("rdma_fabric_unreachable_nodes", 0, node_type="switch"),
    manager("0x1", "admin1", 3),
    manager("0x2", "admin2", 2),
    census("rdma_sm_observed", 2, method="walk"),
    census("rdma_sm_masters", 1, method="walk"),
    census("rdma_sm_orphaned_ports", 0, method="walk"),
    census("rdma_sm_census_complete", 1),
    census("rdma_sm_master_changes_total", 3),
    manager("0x7", "nas9", 3, by=["admin1"], device="mlx5_1", subnet="storage"),
    census("rdma_sm_masters", 1, by=["admin1"], device="mlx5_1", subnet="storage", method="walk"),
])
