"""Who manages each InfiniBand subnet."""

from .common import (
    HOSTS, HOST_PORTS, ORANGE_IF_ANY, PORT, RED_IF_ANY, SUBNET, masters,
)
from .grafana import (
    Column, Json, SM_STATES, YES_OR_NO, dashboard, graph, stat, table, timeline, variable,
)


def subnet_managers() -> Json:
    seen = f"{{{SUBNET}, {HOSTS}}}"
    manager = "subnet, sm_guid"
    state = (
        f"max by ({manager}) (rdma_sm_state_id{seen}) "
        f"or max by ({manager}) (rdma_sm_responding{seen}) - 1"
    )
    observer = f"{PORT}, subnet"
    sm_lid = f"host_port:rdma_port_sm_lid:active{seen}"

    def most(metric: str, by: str = "subnet") -> str:
        return f"max by ({by}) ({metric}{seen})"

    return dashboard("rdma-subnet-managers", "Subnet managers", "Who manages each subnet.", [
        variable("subnet", "Subnet", "rdma_sm_observed", "subnet"),
        variable("host", "Seen from", "rdma_exporter_build_info", "instance"),
    ], [
        masters(width=6),
        stat("Managers seen", "Answering or not. A standby is normal.", most("rdma_sm_observed"),
             legend="{{subnet}}", width=6),
        stat("Orphaned ports", "Ports whose SM LID belongs to no answering master.",
             most("rdma_sm_orphaned_ports"), RED_IF_ANY, legend="{{subnet}}", width=6),
        stat("Changes of master", "Failovers and takeovers in the time range.",
             f"round(max by (subnet) (increase(rdma_sm_master_changes_total{seen}[$__range])))",
             ORANGE_IF_ANY, legend="{{subnet}}", width=6),
        table(
            "Subnet managers", "Among those with one key, the highest priority rules.",
            "subnet sm_node_desc sm_guid sm_lid",
            (None, most("rdma_sm_info", f"{manager}, sm_node_desc, sm_lid")),
            (Column("State", words=SM_STATES), state),
            (Column("Priority", "none"), most("rdma_sm_priority", manager)),
        ),
        timeline(
            "State", "Two masters of one subnet at the same time mean a rogue.", SM_STATES,
            "{{subnet}} {{sm_node_desc}}",
            f"{most('rdma_sm_info', f'{manager}, sm_node_desc')} "
            f"* on ({manager}) group_left () ({state})",
        ),
        graph("Masters and orphans", "Orphans outlast a rogue until the master sweeps.", "short", {
            "{{subnet}} masters": most("rdma_sm_masters"),
            "{{subnet}} orphaned ports": most("rdma_sm_orphaned_ports"),
        }),
        graph("Host ports by SM LID", "The ports of a subnet should all have the same.", "short", {
            "{{subnet}} LID {{sm_lid}}": f'count_values by (subnet) ("sm_lid", {sm_lid})',
        }),
        table(
            "Observers",
            "A walk sees every manager; a query can miss a rogue.",
            "instance device port subnet method",
            (Column("Seen", "none"), most("rdma_sm_observed", f"{observer}, method")),
            (Column("Masters", "none"), most("rdma_sm_masters", f"{observer}, method")),
            (Column("Complete", words=YES_OR_NO), most("rdma_sm_census_complete", observer)),
            sort="-Method", width=16,
        ),
        table(
            "Hosts that run a manager", "As the hosts themselves report it, without umad.",
            "instance device port subnet",
            (None, f"{HOST_PORTS} and on ({PORT}) rdma_port_is_sm == 1"), empty="None", width=8,
        ),
    ])
