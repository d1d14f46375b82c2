"""Pieces of PromQL that several dashboards need."""

SUBNET = 'subnet=~"$subnet"'
HOSTS = 'instance=~"$host"'
PORT = "instance, device, port"
HOST_PORT_NAME = "{{instance}} {{device}}/{{port}}"

# These come from recording.yml, so they also show that Prometheus has loaded the rules.
EXPORTERS = "target:rdma_exporter_up:known"
HOST_PORTS = "host_port:rdma_port_info:unique"
HOST_CABLES = "host_port:rdma_fabric_port_info:join"
CABLES = "fabric_port:rdma_fabric_port_info:unique"

MARGIN_ABOUT = (
    "Light to spare is how far the light received is above the module's own alarm. Copper cables "
    "and dark lanes have none."
)


def rate(series: str) -> str:
    return f"rate({series}[$__rate_interval])"


def count(series: str, zero_if: str) -> str:
    """0 only where something was looked at: a missing exporter must not look healthy."""
    return f"count({series}) or 0 * count({zero_if})"


def replace(series: str, label: str, text: str, source: str, pattern: str) -> str:
    """Set the label to the text, where all of the label `source` matches the pattern."""
    return f'label_replace({series}, "{label}", "{text}", "{source}", "{pattern}")'


def constant(series: str, label: str, text: str) -> str:
    return replace(series, label, text, "", "")


def copy(series: str, label: str, source: str) -> str:
    return replace(series, label, "$1", source, "(.+)")


def join(series: str, label: str, separator: str, *sources: str) -> str:
    names = ", ".join(f'"{source}"' for source in sources)
    return f'label_join({series}, "{label}", "{separator}", {names})'


def worst(series: str, rank: str = "max") -> str:
    """The ten worst of the whole time range. A plain topk would choose anew at each point."""
    return f"{series} and topk(10, {rank}_over_time({series}[$__range] @ end()))"


def fastest(counter: str) -> str:
    """The rates of the ten counters that rose most in the time range."""
    return f"{rate(counter)} and topk(10, increase({counter}[$__range] @ end()) > 0)"


def light_margin(received: str, lowest: str) -> str:
    """How far each lane is above the module's low alarm, in decibels.

    A lane with under a tenth of that is taken for an unused one, as the check module_alarm does.
    """
    return f"(10 * log10({received} / ignoring (lane, bound) group_left () {lowest}) > -10)"


def decibel_milliwatts(watts: str) -> str:
    """A lane with no light at all would be minus infinity. Modules report down to -40 dBm."""
    return f"clamp_min(10 * log10(1000 * {watts}), -40)"
