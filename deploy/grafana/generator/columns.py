"""How labels and values look in a table, and where they link to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# A value, and the text and colour that stand for it.
Words = Mapping[int, tuple[str, str]] | Mapping[str, tuple[str, str]]

PORT_STATES: Words = {
    1: ("Down", "red"),
    2: ("Init", "orange"),
    3: ("Armed", "yellow"),
    4: ("Active", "green"),
    5: ("ActiveDefer", "yellow"),
}
PHYSICAL_STATES: Words = {
    1: ("Sleep", "text"),
    2: ("No signal", "red"),
    3: ("Disabled", "red"),
    4: ("Training", "orange"),
    5: ("Link up", "green"),
    6: ("Recovery", "orange"),
    7: ("Test", "text"),
    9: ("Offline", "red"),
}
SEVERITIES: Words = {
    "critical": ("Critical", "red"),
    "warning": ("Warning", "orange"),
    "info": ("Info", "blue"),
}
YES_OR_NO: Words = {0: ("No", "red"), 1: ("Yes", "green")}


@dataclass(frozen=True)
class Column:
    """One without a width shares the room that is left. A hidden one is there for a link."""

    title: str
    unit: str = ""
    words: Words | None = None
    link: Json | None = None
    width: int = 0
    hidden: bool = False


def link(title: str, page: str) -> Json:
    """A link that keeps the data source and the time range. The page is UID?VARIABLES."""
    return {"title": title, "url": f"/d/{page}&${{datasource:queryparam}}&${{__url_time_range}}"}


def cell(label: str) -> str:
    """Another cell of the same row, for use in a link."""
    return f"${{__data.fields.{label}:percentencode}}"


THIS_CELL = "${__value.text:percentencode}"
TO_FABRIC = link("Show the fabric", "rdma-fabric?${subnet:queryparam}")
TO_MANAGERS = link("Show the subnet managers", "rdma-subnet-managers?${subnet:queryparam}")
TO_HOST = link("Show this host", f"rdma-node?var-host={THIS_CELL}")
TO_SERIES_HOST = link(
    "Show this host", "rdma-node?var-host=${__field.labels.instance:percentencode}"
)
TO_NODE = link("Show its cables", f"rdma-fabric?var-node={THIS_CELL}")


def to_switch(guid_label: str) -> Json:
    """Switches are chosen by GUID, since unmanaged ones all have the same description."""
    return link("Show this switch", f"rdma-switch?var-switch={cell(guid_label)}")


LABELS = {
    "alertname": Column("Alert"),
    "board_id": Column("Board"),
    "collector": Column("Collector"),
    "device": Column("Device"),
    "direction": Column("Direction"),
    "driver": Column("Driver"),
    "firmware_version": Column("Firmware"),
    "function": Column("Function"),
    "hca_type": Column("Model"),
    "instance": Column("Host", link=TO_HOST),
    "lane": Column("Lane", width=60),
    "link_layer": Column("Link layer"),
    "medium": Column("Medium"),
    "member": Column("Member"),
    "method": Column("Method"),
    "mode": Column("FEC mode"),
    "netdev": Column("Interface"),
    "node_desc": Column("Node", link=TO_NODE),
    "part": Column("Part"),
    "pci_address": Column("PCI address"),
    "port": Column("Port", width=60),
    "priority": Column("Priority", width=80),
    "reason": Column("Last down reason", width=190),
    "remote_node_desc": Column("Cabled to", link=TO_NODE),
    "remote_port": Column("Its port", width=75),
    "serial": Column("Serial"),
    "severity": Column("Severity", words=SEVERITIES, width=90),
    "shard": Column("Shard", width=70),
    "shards": Column("Of", width=60),
    "sm_guid": Column("Port GUID", width=180),
    "sm_lid": Column("SM LID", width=80),
    "sm_node_desc": Column("Runs on"),
    "stage": Column("Stage"),
    "subnet": Column("Subnet"),
    "type": Column("Type", width=240),
    "vendor": Column("Vendor"),
}
