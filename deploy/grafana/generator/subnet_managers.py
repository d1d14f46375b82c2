"""Who manages each InfiniBand subnet."""

from .columns import YES_OR_NO, Column, Json, Words
from .dashboard import dashboard, events, one_of, several
from .faults import MANAGERS_PAGE, new_findings, on_pages, what_is_wrong
from .panels import EXACTLY_ONE, ORANGE_IF_ANY, RED_IF_ANY, graph, stat, table, timeline
from .promql import HOST_PORTS, HOSTS, PORT, SUBNET
from .sentences import SUBNET_CHECKS

STATES: Words = {
    -1: ("Not answering", "red"),
    0: ("Not active", "orange"),
    1: ("Discovering", "yellow"),
    2: ("Standby", "blue"),
    3: ("Master", "green"),
}
SEEN = f"{{{SUBNET}, {HOSTS}}}"
MANAGER = "subnet, sm_guid"
OBSERVER = f"{PORT}, subnet"


def most(metric: str, by: str = "subnet") -> str:
    return f"max by ({by}) ({metric}{SEEN})"


def masters(title: str, width: int = 4, to: Json | None = None) -> Json:
    return stat(
        title,
        "For each subnet, the most master subnet managers that any port sees. Only 1 is healthy.",
        f"max by (subnet) (rdma_sm_masters{{{SUBNET}}})",
        EXACTLY_ONE, to, "{{subnet}}", width=width,
    )


def master_changes() -> Json:
    rise = f"increase(rdma_sm_master_changes_total{{{SUBNET}}}[$__rate_interval])"
    return events("Changes of master", "purple", "Another subnet manager became master", "subnet",
                  f"group by (subnet) ({rise} > 0)")


def counts() -> list[Json]:
    changes = f"round(max by (subnet) (increase(rdma_sm_master_changes_total{SEEN}[$__range])))"
    return [
        masters("Masters", width=6),
        stat("Managers seen", "Answering or not. A standby is normal.", most("rdma_sm_observed"),
             name="{{subnet}}", width=6),
        stat("Orphaned ports", "Ports that obey no answering master.",
             most("rdma_sm_orphaned_ports"), RED_IF_ANY, name="{{subnet}}", width=6),
        stat("Changes of master", "Failovers and takeovers in the time range.", changes,
             ORANGE_IF_ANY, name="{{subnet}}", width=6),
    ]


def managers() -> list[Json]:
    state = f"{most('rdma_sm_state_id', MANAGER)} or {most('rdma_sm_responding', MANAGER)} - 1"
    named = most("rdma_sm_info", f"{MANAGER}, sm_node_desc")
    lids = f'count_values by (subnet) ("sm_lid", host_port:rdma_port_sm_lid:active{SEEN})'
    return [
        table(
            "Subnet managers", "Among those with one key, the highest priority rules.",
            "subnet sm_node_desc sm_guid sm_lid",
            (None, most("rdma_sm_info", f"{MANAGER}, sm_node_desc, sm_lid")),
            (Column("State", words=STATES), state),
            (Column("Priority", "none", width=80), most("rdma_sm_priority", MANAGER)),
        ),
        timeline("State", "Two masters of one subnet at the same time mean a rogue.", STATES,
                 "{{subnet}} {{sm_node_desc}}",
                 f"{named} * on ({MANAGER}) group_left () ({state})"),
        graph("Masters and orphans", "Orphans outlast a rogue until the master sweeps.", "short", {
            "{{subnet}} masters": most("rdma_sm_masters"),
            "{{subnet}} orphaned ports": most("rdma_sm_orphaned_ports"),
        }),
        graph("Host ports by the manager that they obey",
              "A LID is a manager's address. The ports of a subnet should all have the same.",
              "short", {"{{subnet}} LID {{sm_lid}}": lids}),
    ]


def observers() -> list[Json]:
    return [
        table(
            "Observers", "A walk sees every manager; a query can miss a rogue.",
            "instance device port subnet method",
            (Column("Seen", "none"), most("rdma_sm_observed", f"{OBSERVER}, method")),
            (Column("Masters", "none"), most("rdma_sm_masters", f"{OBSERVER}, method")),
            (Column("Complete", words=YES_OR_NO), most("rdma_sm_census_complete", OBSERVER)),
            sort="-Method", width=15,
        ),
        table(
            "Hosts that run a manager", "As the hosts themselves report it.",
            "instance device port subnet",
            (None, f"{HOST_PORTS}{SEEN} and on ({PORT}) rdma_port_is_sm == 1"),
            empty="No host that reports says that it runs one", width=9,
        ),
    ]


def subnet_managers() -> Json:
    variables = [
        several(one_of("subnet", "Subnet", "rdma_sm_observed", "subnet")),
        several(one_of("host", "Seen from", "rdma_exporter_build_info", "instance")),
    ]
    checks = f'check=~"{"|".join(SUBNET_CHECKS)}", {SUBNET}'
    faults = what_is_wrong(f"rdma_sm_masters{{{SUBNET}}}", on_pages(MANAGERS_PAGE), subnets=SUBNET)
    return dashboard(
        "rdma-subnet-managers", "Subnet managers", "Who manages each InfiniBand subnet.",
        variables, [new_findings(checks, "subnet"), master_changes()],
        [faults, *counts(), *managers(), *observers()], infiniband_only=True,
    )
