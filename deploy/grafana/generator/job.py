"""The adapters, cables and switches that Slurm jobs or pods use."""

from . import cables, hosts
from .columns import THIS_CELL, Column, Json, link
from .dashboard import all_found, dashboard, one_by_name
from .faults import about_hosts, new_findings, what_is_wrong
from .panels import NOTHING_ROSE, columns_of, graph, needs, stat, table
from .promql import EXPORTERS, HOST_CABLES, HOST_PORTS, HOSTS, copy, count, join, rate, replace

DEVICE = "instance, device"
NO_OWNERS = needs("--collector.connection.workloads or --collector.port.pods")
CHOSEN = '=~"$workload"'
ANY = '!=""'


def select(metric: str, matchers: str, window: str) -> str:
    series = f"{metric}{{{matchers}}}"
    return f"last_over_time({series}[{window}])" if window else series


def in_pods(which: str, window: str = "") -> str:
    """Adapters that pods have to themselves. With a window, those that have ended count too."""
    return select("rdma_device_pod_info", f'pod_uid!="", pod_uid{which}', window)


def shared(which: str, window: str = "") -> str:
    """Adapters on which jobs and pods hold objects. Each user has one of these types at least."""
    matchers = f'kind=~"slurm|pod", type=~"ctx|qp|hca_handle", workload{which}'
    return select("rdma_workload_resources", matchers, window)


def owners(which: str, window: str = "") -> str:
    """Both kinds of adapter, with the labels `workload` and `owner`."""
    found = f" or on ({DEVICE}, workload) ".join([
        copy(in_pods(which, window), "workload", "pod_uid"),
        select("rdma_workload_pod_info", f"workload{which}", window),
        shared(which, window),
    ])
    found = join(found, "owner", "/", "pod_namespace", "pod_name")
    found = replace(found, "owner", "pod", "pod_name", "")
    found = replace(found, "owner", "job", "kind", "slurm")
    return f"group by ({DEVICE}, workload, owner) ({found})"


OWNERS = owners(f"{CHOSEN}, {HOSTS}")
OWNED = f"({in_pods(f'{CHOSEN}, {HOSTS}')} or {shared(f'{CHOSEN}, {HOSTS}')})"
PORTS = f"({HOST_PORTS}{{{HOSTS}}} and on ({DEVICE}) {OWNED})"
# A virtual function has no cable and no pause counters of its own, so those are its host's.
HOSTS_PORTS = f"({HOST_PORTS}{{{HOSTS}}} and on (instance) {OWNED})"
HOSTS_CABLES = f"({HOST_CABLES}{{{HOSTS}}} and on (instance) {OWNED})"


def adapters() -> Json:
    def traffic(direction: str) -> str:
        each = f"rate(rdma_port_{direction}_bytes_total{{{HOSTS}}}[5m])"
        return f"8 * {OWNERS} * on ({DEVICE}) group_left () sum by ({DEVICE}) ({each})"

    return table(
        "Adapters",
        "The 200 that send least, over 5 minutes. Traffic is the whole adapter's, whoever uses it.",
        {
            "owner": Column("Owner"),
            "workload": Column("ID", width=320),
            **columns_of("instance device"),
        },
        (Column("Sent", "bps"), f"bottomk(200, {traffic('transmitted')})"),
        (Column("Received", "bps"),
         f"{traffic('received')} and bottomk(200, {traffic('transmitted')})"),
        empty=NO_OWNERS, sort="Sent", width=24,
    )


def everyone() -> Json:
    sent = f"sum by ({DEVICE}) (rate(rdma_port_transmitted_bytes_total[5m]))"
    each = f"{owners(ANY)} * on ({DEVICE}) group_left () {sent}"
    choose = link("Show this job or pod", f"rdma-job?var-workload={THIS_CELL}")
    return table(
        "Every job and pod", "The 200 whose adapters send most, over 5 minutes.",
        {"owner": Column("Owner"), "workload": Column("ID", link=choose)},
        (Column("Sent", "bps"), f"topk(200, 8 * sum by (owner, workload) ({each}))"),
        empty=NO_OWNERS, sort="-Sent", width=24,
    )


def over_time() -> list[Json]:
    def bits(direction: str, by: str = "") -> str:
        return f"8 * sum by ({by}) ({hosts.byte_rates(direction)} and on ({DEVICE}) {OWNED})"

    sent = bits("transmitted", "instance")
    waited = rate(f"rdma_port_transmit_wait_ticks_total{{{HOSTS}}}")
    objects = f'rdma_workload_resources{{kind=~"slurm|pod", workload=~"$workload", {HOSTS}}}'
    return [
        graph("Traffic", "All these adapters together.", "bps",
              {"sent": bits("transmitted"), "received": bits("received")}, width=8),
        graph("Traffic sent by a host", "One slow host holds a collective job back.", "bps",
              {"median": f"quantile(0.5, {sent})", "slowest": f"min({sent})"}, width=8),
        graph("Errors and loss", "All these adapters together.", "cps",
              {"{{type}}": f"sum by (type) ({hosts.every_error()} and on ({DEVICE}) {OWNED})"},
              NOTHING_ROSE, width=8),
        hosts.paused_graph(HOSTS_PORTS, width=8),
        graph("Waiting to send, at the worst port", cables.TICKS_ABOUT, "cps",
              {"ticks a second": f"max({waited} and on ({DEVICE}) {OWNED})"},
              needs("InfiniBand ports"), width=8),
        graph("RDMA objects", "Queue pairs (qp), memory regions (mr) and others that are held.",
              "short", {"{{type}}": f"sum by (type) ({objects})"},
              needs("--collector.connection.workloads"), width=8),
    ]


def job() -> Json:
    choices = join(owners(ANY, "$__range"), "choice", " ", "owner", "workload")
    recent = f"{in_pods(CHOSEN, '$__range')} or {shared(CHOSEN, '$__range')}"
    variables = [
        one_by_name("workload", "Jobs or pods", choices) | {"multi": True},
        all_found("host", "Their hosts", recent, "instance"),
    ]
    annotations = [
        new_findings(f'{HOSTS}, where=""', "instance device port", f"and on (instance) {OWNED}"),
        hosts.link_drops(HOSTS_PORTS),
    ]
    # A host whose exporter has stopped no longer says that it has the job.
    its_hosts = f"{OWNED} or {EXPORTERS}{{{HOSTS}}} == 0"
    keep = f"and on (about) ({about_hosts(its_hosts, HOSTS_CABLES, HOSTS_PORTS)})"
    far_ends = copy(copy(HOSTS_CABLES, "node_guid", "remote_node_guid"), "port", "remote_port")
    switch_ends = cables.FabricPorts(
        'node_type="switch"', 'port!=""', keep=f"and on (node_guid, port) {far_ends}"
    )
    panels = [
        what_is_wrong(OWNED, keep),
        stat("Jobs and pods", "Those chosen that use RDMA now.",
             f"count(group by (workload) ({OWNERS}))", width=6),
        stat("Hosts", "Where they run.", f"count(group by (instance) ({OWNED}))", width=6),
        stat("Ports", "Those of the adapters that they use.", f"count({PORTS})", width=6),
        stat("Active ports", "Those of them that can be used now.",
             count(hosts.active(PORTS), PORTS), width=6),
        adapters(),
        *over_time(),
        hosts.errors_table(PORTS),
        cables.errors_table(switch_ends, "Errors at the hosts' InfiniBand switch ports"),
        hosts.paused_table(HOSTS_PORTS),
        hosts.inactive_table(PORTS),
        everyone(),
    ]
    return dashboard("rdma-job", "Job or pod", "The adapters and cables that a job or pod uses.",
                     variables, annotations, panels, many_ports=True)
