"""The table that every dashboard opens on: what is wrong now, and where.

Its rows are findings, alerts and gaps in the data. Each row gets the label `about`, by which a
dashboard chooses its own. It is a host's name, a switch's GUID, the GUID/PORT of a cable's end, or
"subnet NAME".
"""

from .columns import LABELS, Column, Json, cell, link
from .dashboard import events
from .panels import AllClear, table
from .promql import CABLES, EXPORTERS, constant, copy, join, replace
from .sentences import ALERTS, CHECKS, GAPS, SUBNET_CHECKS

GUID = "0x[0-9a-f]{16}"
MOST_OF_A_KIND = 100

# Where a row links to. The link adds "=" and the row's label `key`.
HOST_PAGE = "rdma-node?var-host"
SWITCH_PAGE = "rdma-switch?var-switch"
FABRIC_PAGE = "rdma-fabric?about"
MANAGERS_PAGE = "rdma-subnet-managers?about"

SENTENCES = {name: (text, "text") for name, text in (CHECKS | ALERTS | GAPS).items()}
LOOK_CLOSER = link("Look closer", "${__data.fields.page}=" + cell("key"))
COLUMNS = {
    "severity": LABELS["severity"],
    "place": Column("Where", link=LOOK_CLOSER, width=420),
    "sentence": Column("What is wrong", words=SENTENCES),
    "check": Column("Name", width=200),
    "page": Column("page", hidden=True),
    "key": Column("key", hidden=True),
}


def findings(matchers: str) -> str:
    """Those on a cable gain the labels of its ends, and that of a dead switch its effects."""
    series = f"rdma_finding{{{matchers}}}"
    ends = "node_guid, port, node_desc, node_type, remote_node_guid, remote_port, remote_node_desc"
    cables = join(CABLES, "subject", "/", "node_guid", "port")
    outages = "topk by (subject) (1, rdma_fabric_switch_outage_info)"
    dead = f'rdma_finding{{check="switch_down", {matchers}}}'
    return " or on (check, subject) ".join([
        f"{series} * on (subject) group_left ({ends}) {cables}",
        f"{dead} * on (subject) group_left (summary) {outages}",
        series,
    ])


def alerts(matchers: str) -> str:
    firing = f'ALERTS{{alertstate="firing", alertname=~"{"|".join(ALERTS)}", {matchers}}}'
    return copy(firing, "check", "alertname")


def gaps(hosts: str, subnets: str) -> str:
    down = constant(f"{EXPORTERS}{{{hosts}}} == 0", "check", "exporter_down")
    unread = f"group by (subnet) (rdma_fabric_node_counters_missing{{{subnets}}})"
    unread = constant(unread, "check", "counters_missing")
    sweeps = f"rdma_fabric_shard_info{{{subnets}}}"
    stopped = f"last_over_time({sweeps}[1d]) and on (instance, job) {EXPORTERS} == 0"
    unswept = f"group by (subnet) ({stopped} unless on (subnet) {sweeps})"
    unswept = constant(unswept, "check", "not_swept")
    return constant(f"{down} or {unread} or {unswept}", "severity", "warning")


def with_about(rows: str) -> str:
    """In this function and the next two, a later line overrides an earlier where it matches."""
    rows = join(rows, "end", "/", "node_guid", "port")
    rows = join(rows, "check_in", " ", "check", "subnet")
    rows = replace(rows, "about", "subnet $1", "subnet", "(.*)")
    rows = copy(rows, "about", "instance")
    rows = replace(rows, "about", "$1", "end", f"({GUID}/.+)")
    rows = replace(rows, "about", "$1", "subject", f"({GUID}.*)")
    return replace(rows, "about", "subnet $2", "check_in", f"({'|'.join(SUBNET_CHECKS)}) (.*)")


def with_place(rows: str) -> str:
    rows = replace(rows, "at", " port $1", "port", "(.+)")
    rows = replace(rows, "on", " $1", "device", "(.+)")
    for label in "type", "collector", "subject":
        rows = replace(rows, "detail", ": $1", label, "(.+)")
    rows = join(rows, "place", "", "instance", "on", "at", "detail")
    rows = replace(rows, "place", "$1", "about", "(subnet .+)")
    rows = replace(rows, "place", "the subnet", "about", "subnet ")

    rows = replace(rows, "to", " to $1", "remote_node_desc", "(.+)")
    rows = replace(rows, "far", " port $1", "remote_port", "(.+)")
    rows = join(rows, "cable", "", "node_desc", "at", "to", "far")
    rows = replace(rows, "place", "$1", "cable", "(.+ port .+ to .+)")
    rows = copy(rows, "place", "where")
    return replace(rows, "place", "more places than the exporter lists", "subject", "more")


def with_link(rows: str) -> str:
    rows = constant(copy(rows, "key", "about"), "page", HOST_PAGE)
    rows = replace(rows, "page", FABRIC_PAGE, "about", f"{GUID}/.+|subnet .*")
    rows = replace(rows, "page", FABRIC_PAGE, "subject", "more")
    rows = replace(rows, "page", FABRIC_PAGE, "check", "RdmaFabricNotSwept")
    of_managers = "|".join([*SUBNET_CHECKS, "RdmaSm.+", "RdmaMasterChanged"])
    rows = replace(rows, "page", MANAGERS_PAGE, "check", of_managers)

    # A cable leads to whichever of its ends is a switch.
    rows = join(rows, "ends", " ", "node_type", "node_guid", "remote_node_guid")
    rows = replace(rows, "key", "$1$2", "ends", f"switch ({GUID}) .*|ca .+ ({GUID})")
    return replace(rows, "page", SWITCH_PAGE, "key", GUID)


def about(series: str, *labels: str) -> str:
    """For `keep`: the rows about what these labels name, joined by "/"."""
    return join(series, "about", "/", *labels)


def about_cables(ports: str) -> str:
    """A cable's findings may name either of its ends."""
    ends = [about(ports, "node_guid", "port"), about(ports, "remote_node_guid", "remote_port")]
    return " or ".join(ends)


def about_hosts(hosts: str, cables: str, ports: str) -> str:
    """Hosts, their cables, the switches at the far ends, and their subnets."""
    return " or ".join([
        about(hosts, "instance"),
        about_cables(cables),
        about(cables, "remote_node_guid"),
        replace(ports, "about", "subnet $1", "subnet", "(.*)"),
    ])


def on_pages(*pages: str) -> str:
    """For `keep`: the rows that link to these pages."""
    return "and on (page) ({})".format(" or ".join(constant("vector(1)", "page", p) for p in pages))


def fault_rows(sources: str, keep: str) -> str:
    rows = f"{with_link(with_place(sources))} {keep}"
    rows = f"group by (severity, check, place, page, key, summary) ({rows})"
    rows = f"topk by (check) ({MOST_OF_A_KIND}, {rows})"
    return copy(copy(rows, "sentence", "check"), "sentence", "summary")


def reported(matchers: str) -> str:
    """An alert is left out where a finding already names the same place, or the cable's far end."""
    found, firing = with_about(findings(matchers)), with_about(alerts(matchers))
    firing = join(firing, "far_end", "/", "remote_node_guid", "remote_port")
    on_cables = copy(f'rdma_finding{{subject=~"{GUID}/.+", {matchers}}}', "far_end", "subject")
    return f"{found} or on (about, device) ({firing} unless on (far_end) {on_cables})"


def what_is_wrong(
    evidence: str, keep: str = "", hosts: str = 'instance=~".*"', subnets: str = 'subnet=~".*"'
) -> Json:
    """`hosts` and `subnets` are matchers, and `keep` is PromQL that filters the rows further."""
    matchers = f'severity!="info", {hosts}, {subnets}'
    sources = f"{reported(matchers)} or {with_about(gaps(hosts, subnets))}"
    return table(
        "What is wrong now",
        "Findings, the alerts that they do not explain, and exporters that do not answer; at most "
        f"{MOST_OF_A_KIND} of each kind. `rdma_health_exporter doctor` gives a finding's evidence, "
        "and docs/troubleshooting.md has a section for its name.",
        COLUMNS,
        (None, fault_rows(sources, keep)),
        empty="Unknown: no exporter reports on this, or Prometheus has not loaded the rules.",
        clear=AllClear("No fault is reported.", f"{evidence} and on () {EXPORTERS}"),
        width=24, height=9,
    )


def notes(evidence: str, keep: str) -> Json:
    return table(
        "Notes",
        "Findings and alerts of severity info: unused ports, errors that no longer rise, and such.",
        {label: column for label, column in COLUMNS.items() if label != "severity"},
        (None, fault_rows(reported('severity="info"'), keep)),
        clear=AllClear("There is nothing to note.", f"{evidence} and on () {EXPORTERS}"),
        width=24, height=6,
    )


def new_findings(matchers: str, tags: str, keep: str = "") -> Json:
    series = f'rdma_finding{{severity!="info", {matchers}}}[$__interval]'
    began = f"last_over_time({series}) unless last_over_time({series} offset $__interval)"
    return events("Findings", "red", "Began: {{check}}", tags, f"({began}) {keep}")
