"""The findings that need nothing but a port's state."""

import pytest

DOWN = {"state": "1: DOWN", "phys_state": "2: Polling"}
MIB = 2**20


def severities(metrics, check):
    found = metrics.select("rdma_finding", check=check)
    return {sample.labels["device"]: sample.labels["severity"] for sample in found}


@pytest.mark.parametrize("sent, severity", [(MIB, "critical"), (MIB - 4, "info"), (0, "info")])
def test_a_port_that_is_down_is_critical_if_it_was_in_use(exporter, sysfs, sent, severity):
    sysfs.add_device("mlx5_0", counters=False)
    port = sysfs.add_device("mlx5_1", counters=False).port()
    port.write_all({**DOWN, "counters/port_xmit_data": sent // 4})
    assert severities(exporter.dump(sysfs.flag), "port_down") == {"mlx5_1": severity}


def test_an_unused_port_that_is_down_is_critical_if_no_other_is_active(exporter, sysfs):
    port = sysfs.add_device("mlx5_0", counters=False).port()
    port.write_all({**DOWN, "counters/port_xmit_data": 0})
    assert severities(exporter.dump(sysfs.flag), "port_down") == {"mlx5_0": "critical"}


def test_a_finding_lasts_as_long_as_its_cause(exporter, sysfs):
    port = sysfs.add_device("mlx5_0").port()
    server = exporter.serve(sysfs.flag)
    assert severities(server.scrape(), "no_subnet_manager") == {}

    port.write("state", "2: INIT")
    assert severities(server.scrape(), "no_subnet_manager") == {"mlx5_0": "critical"}

    port.write("state", "4: ACTIVE")
    assert severities(server.scrape(), "no_subnet_manager") == {}


def test_ethernet_needs_no_subnet_manager(exporter, sysfs):
    sysfs.add_device("irdma0", link_layer="Ethernet").port().write("state", "2: INIT")
    metrics = exporter.dump(sysfs.flag)

    assert metrics.value("rdma_port_state_id") == 2
    assert severities(metrics, "no_subnet_manager") == {}
