"""One fault is one alert, and it outlives a restart of the exporter. Under `promtool`."""

import pytest
from alert_cases import NODE1, PORT, UPLINK, cable_errors, errors
from healthy_cluster import (
    HEALTHY, cable, cable_labels, fabric_finding, fabric_port, finding, merged, minutes, port,
    rising, steps, swept, switch,
)
from rule_tests import ALL_FIRING, each_minute, scenario
from shipped import runbook

SPINE_END, HOST_END = ("spine1", 1), ("leaf1", 1)
BOTH_ENDS = (UPLINK, SPINE_END)
GONE = steps(1, None)
THREE_DROPS = steps(0, 1, 2, 3, every=1)

both_modes = pytest.mark.parametrize("mode", ["all", "lean"])


def standing(*names):
    return {ALL_FIRING: [({"alertname": name}, 1) for name in names]}


def never_ended(name, first, last):
    """One alert, with the same labels throughout, has fired in each of these minutes."""
    count = f'count_over_time(ALERTS{{alertname="{name}", alertstate="firing"}}[{last - first}m1s])'
    return {f"count({count})": [({}, 1)], f"sum({count})": [({}, last - first + 1)]}


def no_other_has_fired(name):
    return {f'last_over_time(ALERTS{{alertname!="{name}", alertstate="firing"}}[1h])': []}


def without(changes, text, first, last=None):
    """In these minutes, or from the first on, the series that hold this text are missing."""
    result = dict(changes)
    for series, values in (HEALTHY | changes).items():
        if text in series and values is not None:
            samples = list(each_minute(values))[:60]
            samples += [None] * (60 - len(samples))
            for minute in range(first, (last or 59) + 1):
                samples[minute] = None
            result[series] = minutes(*samples, None)
    return result


def dead_switch(name, guid, *its_neighbors_ports):
    """It dies in minute 5, and its finding comes a minute after the ports have gone down."""
    changes = fabric_finding("switch_down", "critical", guid, minutes(*[None] * 6, 1), where=name)
    for end in its_neighbors_ports:
        changes |= fabric_port("state_id", steps(4, 1), end)
        changes |= fabric_port("link_downed_total", steps(0, 1), end)
    return without(changes | switch(name, GONE), f',node_guid="{guid}"', 5)


DEAD_SPINE = dead_switch("spine1", "0xd0", UPLINK)
DEAD_LEAF = (
    dead_switch("leaf1", "0xc0", SPINE_END) | cable(NODE1, GONE) | cable(("nas1", 1), GONE)
    | finding("port_down", "critical", minutes(*[None] * 5, 1))
    | finding("too_few_ports", "critical", minutes(*[None] * 5, 1), device="", port="")
)
BAD_UPLINK = merged(
    cable_errors(kind, rising(rate), end)
    for end in BOTH_ENDS
    for kind, rate in [("symbol_error", 5), ("port_rcv_errors", 2)]
) | fabric_finding("cable_errors", "warning", "0xc0/9")
DOWN_UPLINK = merged(fabric_port("state_id", 1, end) for end in BOTH_ENDS)
FLAPPING_UPLINK = merged(fabric_port("link_downed_total", THREE_DROPS, end) for end in BOTH_ENDS)
BAD_HOST_CABLE = (
    errors("symbol_error", rising(5)) | errors("port_rcv_errors", rising(2))
    | cable_errors("symbol_error", rising(5), NODE1)
    | cable_errors("symbol_error", rising(5), HOST_END)
)
FLAPPING_HOST_CABLE = port("rdma_port_link_downed_total", THREE_DROPS) | merged(
    fabric_port("link_downed_total", THREE_DROPS, end) for end in (NODE1, HOST_END)
)

# A fault -> its series, its one alert, and the job whose exporters restart.
FAULTS = {
    "dead spine": (DEAD_SPINE, "RdmaSwitchUnreachable", "sweepers"),
    "bad uplink": (BAD_UPLINK, "RdmaCableErrors", "sweepers"),
    "uplink down": (DOWN_UPLINK, "RdmaCableDown", "sweepers"),
    "flapping uplink": (FLAPPING_UPLINK | BAD_UPLINK, "RdmaCableFlapping", "sweepers"),
    "bad host cable": (BAD_HOST_CABLE, "RdmaPortErrors", "hosts"),
    "flapping host cable": (FLAPPING_HOST_CABLE, "RdmaPortFlapping", "hosts"),
    "host port down": (
        finding("port_down", "critical") | fabric_port("state_id", 1, HOST_END)
        | cable(NODE1, None),
        "RdmaPortDown", "hosts",
    ),
}


@both_modes
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_one_alert_which_outlives_a_restart(check, fault, mode):
    changes, alert, job = FAULTS[fault]
    restarted = without(changes, f'job="{job}"', 15, 17)
    answers = never_ended(alert, 14, 24) | no_other_has_fired(alert)
    check(scenario(restarted, 24, answers, mode=mode))


@both_modes
@pytest.mark.parametrize("fault", ["dead spine", "uplink down"])
def test_an_alert_outlives_an_exporter_that_forgets_the_fabric(check, fault, mode):
    changes, alert, job = FAULTS[fault]
    changes = without(without(changes, f'job="{job}"', 15, 16), "rdma_finding{check=\"switch", 15)
    for end in 'node_guid="0xc0",node_type="switch",port="9"', 'node_desc="spine1",node_guid':
        changes |= {
            series: values for series, values in without(changes, end, 15).items()
            if series.startswith("rdma_fabric_port_info")
        }
    check(scenario(changes, 24, never_ended(alert, 14, 24) | no_other_has_fired(alert), mode=mode))


@both_modes
def test_a_switch_that_is_replaced_ends_its_alert(check, mode):
    replaced = without(DEAD_SPINE, 'check="switch_down"', 15) | (
        cable(UPLINK, steps(1, None, every=15))
        | cable(UPLINK, minutes(*[None] * 15, 1), remote_node_guid="0xe0")
        | fabric_port("state_id", steps(4, 1, 1, 4), UPLINK)
    )
    check(
        scenario(replaced, 14, standing("RdmaSwitchUnreachable"), mode=mode),
        scenario(replaced, 22, {"ALERTS": []}, mode=mode),
    )


@both_modes
def test_a_dead_switch_does_not_hide_another_fault(check, mode):
    second = fabric_finding("switch_down", "critical", "0xe0", where="spine2")
    changes = (
        DEAD_SPINE | second | finding("port_down", "critical")
        | fabric_port("state_id", 1) | cable(("nas1", 1), None)
    )
    check(scenario(changes, 12, {
        'count by (alertname, cause) (ALERTS{alertstate="firing"})': [
            ({"alertname": "RdmaSwitchUnreachable"}, 2),
            ({"alertname": "RdmaCableDown"}, 1),
            ({"alertname": "RdmaPortDown"}, 1),
        ],
    }, mode=mode))


def test_a_dead_switch_has_its_effects_in_its_text(check):
    text = "spine1 does not answer: 1 cable down, no host cut off, 1 leaf has lost 1 of 1 uplinks."
    outage = swept("rdma_fabric_switch_outage_info", 1, subject="0xd0", summary=text)
    name = "RdmaSwitchUnreachable"
    check(scenario(DEAD_SPINE | outage, 9, standing(name), [{"alertname": name, "exp_alerts": [{
        "exp_labels": {
            "subnet": "compute", "subject": "0xd0", "where": "spine1",
            "severity": "critical", "page": "true",
        },
        "exp_annotations": {"summary": text, "runbook_url": runbook(name)},
    }]}]))


@both_modes
def test_hosts_behind_a_dead_leaf_name_the_cause_and_their_switch_port(check, mode):
    restarted = without(DEAD_LEAF, 'job="hosts"', 15, 16)
    labels = PORT | {"port": "1", "cause": "switch_down", "severity": "critical", "page": "true"}
    check(scenario(restarted, 24, {
        'count by (alertname, cause) (last_over_time(ALERTS{alertstate="firing"}[1h]))': [
            ({"alertname": "RdmaSwitchUnreachable"}, 1),
            ({"alertname": "RdmaPortDown", "cause": "switch_down"}, 1),
            ({"alertname": "RdmaTooFewPorts", "cause": "switch_down"}, 1),
        ],
    }, [{"alertname": "RdmaPortDown", "exp_alerts": [{
        "exp_labels": labels,
        "exp_annotations": {
            "summary": "node1 mlx5_0 port 1 is down.", "cabled_to": "leaf1 port 1",
            "runbook_url": runbook("RdmaPortDown"),
        },
    }]}], mode))


def test_a_cables_alert_tells_of_both_ends_and_keeps_the_end_that_came_first(check):
    later = merged(
        cable_errors(kind, "0x4 " + rising(2), end)
        for kind, end in [("port_rcv_errors", SPINE_END), ("symbol_error", UPLINK)]
    )
    labels = cable_labels(SPINE_END) | {"port": "1", "remote_port": "9", "type": "symbol_error"}
    name = "RdmaCableErrors"
    changes = cable_errors("symbol_error", rising(5), SPINE_END) | later
    check(scenario(changes, 12, standing(name), [{"alertname": name, "exp_alerts": [{
        "exp_labels": labels | {"severity": "warning"},
        "exp_annotations": {
            "summary": "spine1 port 1, cabled to leaf1 port 9, counts 5 symbol_error a second; "
            "2 port_rcv_errors; 2 symbol_error at leaf1.",
            "runbook_url": runbook(name),
        },
    }]}]))


def test_a_worse_fault_takes_over_a_cable_only_once_it_fires(check):
    slow = fabric_finding("link_degraded", "warning", "0xc0/9")
    one_burst = slow | cable_errors("symbol_error", steps(0, 5000, every=10), UPLINK)
    lasting = slow | cable_errors("symbol_error", "0x9 " + rising(5), UPLINK)
    name = "RdmaCableDegraded"
    check(
        scenario(one_burst, 29, never_ended(name, 6, 29) | no_other_has_fired(name)),
        scenario(lasting, 29, standing("RdmaCableErrors")),
    )


@both_modes
def test_an_alert_ends_once_its_cable_is_mended(check, mode):
    mended = cable_errors("symbol_error", "0+300x14 4500x40", UPLINK)
    check(
        scenario(mended, 15, standing("RdmaCableErrors"), mode=mode),
        scenario(mended, 37, {"ALERTS": []}, mode=mode),
    )


def test_a_cable_that_has_moved_is_not_down(check):
    moved = fabric_port("state_id", 1) | cable(("nas1", 1), None) | (
        cable(("leaf1", 3), far=("nas1", 1)) | fabric_port("state_id", 4, ("leaf1", 3))
    )
    check(scenario(moved, 6, {"ALERTS": []}))
