"""From a rogue OpenSM to an alert, with the shipped rules as they are."""

from harness.fabric import guid
from harness.waiting import eventually, wait_until
from shipped import FABRIC_ROLE, ShippedPrometheus, address


def test_prometheus_fires_one_alert_when_a_rogue_starts(exporter, fabric, tmp_path):
    fabric.start().start_sm("host0001")
    fabric.start_standby("host0002")
    expected = [f"--expect.sm-guid={guid(host, 1)}" for host in ("host0001", "host0002")]
    servers = [
        exporter.serve(*FABRIC_ROLE, *expected, env=fabric.env(host))
        for host in ("host0010", "host0011")
    ]
    rogue_guid = guid("host0023", 1)

    # The second is reached by name, so that each has an `instance` of its own.
    targets = [address(servers[0]), f"localhost:{servers[1].port}"]
    with ShippedPrometheus(tmp_path, [], targets) as prometheus:
        # Three rounds, so that every group of rules has seen the standby from both exporters.
        wait_until(
            lambda: prometheus.values("count(count_over_time((rdma_sm_observed == 2)[1m:1s]) > 3)")
            == [2],
            "both exporters to see the standby",
        )
        assert prometheus.query('ALERTS{alertstate="firing"}') == []

        rogue = fabric.start_sm("host0023", priority=14, key=0xBADC0DE1)

        def check():
            alerts = prometheus.firing("RdmaMultipleMasters")
            assert [alert["labels"] for alert in alerts] == [
                {
                    "alertname": "RdmaMultipleMasters", "subnet": "compute",
                    "severity": "critical", "page": "true",
                }
            ]
            assert alerts[0]["annotations"] == {
                "summary": "Subnet compute has 2 master subnet managers; "
                f"host0001 mlx5_0 ({guid('host0001', 1)}); host0023 mlx5_0 ({rogue_guid}).",
                "runbook_url": "docs/troubleshooting.md#multiple_masters",
            }
            alerts = prometheus.firing("RdmaUnexpectedSubnetManager")
            assert [alert["annotations"]["summary"] for alert in alerts] == [
                f"Subnet compute has an unexpected subnet manager, {rogue_guid}, on host0023 "
                "mlx5_0."
            ]

        eventually(check)
        assert prometheus.rule_errors() == {}

        rogue.stop()
        wait_until(lambda: not prometheus.firing("RdmaMultipleMasters"), "the alert to end")
