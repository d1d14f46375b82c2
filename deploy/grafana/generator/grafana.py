"""Grafana's JSON for panels, variables and dashboards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
GRID_WIDTH = 24

# Value -> (word, colour).
Words = Mapping[int | str, tuple[str, str]]
PORT_STATES: Words = {
    1: ("Down", "red"),
    2: ("Init", "orange"),
    3: ("Armed", "yellow"),
    4: ("Active", "green"),
    5: ("ActiveDefer", "yellow"),
}
PHYSICAL_STATES: Words = {
    1: ("Sleep", "text"),
    2: ("Polling", "red"),
    3: ("Disabled", "red"),
    4: ("Training", "orange"),
    5: ("LinkUp", "green"),
    6: ("Recovery", "orange"),
    7: ("Test", "text"),
    9: ("Offline", "red"),
}
SM_STATES: Words = {
    -1: ("Not answering", "red"),
    0: ("Not active", "orange"),
    1: ("Discovering", "yellow"),
    2: ("Standby", "blue"),
    3: ("Master", "green"),
}
SEVERITIES: Words = {
    "critical": ("critical", "red"),
    "warning": ("warning", "orange"),
    "info": ("info", "blue"),
}
YES_OR_NO: Words = {0: ("No", "red"), 1: ("Yes", "green")}


@dataclass(frozen=True)
class Column:
    title: str
    unit: str = ""
    words: Words | None = None
    link: Json | None = None


def link(title: str, uid: str, *variables: str) -> Json:
    """A link that keeps the data source and the time range."""
    query = ["${datasource:queryparam}", "${__url_time_range}", *variables]
    return {"title": title, "url": f"/d/{uid}?{'&'.join(query)}"}


TO_FABRIC = link("Fabric", "rdma-fabric", "${subnet:queryparam}")
TO_MANAGERS = link("Subnet managers", "rdma-subnet-managers", "${subnet:queryparam}")
TO_HOST = link("Show this host", "rdma-node", "var-host=${__value.text:percentencode}")
TO_SERIES_HOST = link("Show this host", "rdma-node", "var-host=${__field.labels.instance}")
TO_NODE = link("Show its cables", "rdma-fabric", "var-node=${__value.text:percentencode}")

# How a label looks as a table's column.
LABELS = {
    "alertname": Column("Alert"),
    "board_id": Column("Board"),
    "check": Column("Check"),
    "collector": Column("Collector"),
    "device": Column("Device"),
    "driver": Column("Driver"),
    "firmware_version": Column("Firmware"),
    "function": Column("Function"),
    "hca_type": Column("Model"),
    "instance": Column("Host", link=TO_HOST),
    "link_layer": Column("Link layer"),
    "method": Column("Method"),
    "netdev": Column("Interface"),
    "node_desc": Column("Node", link=TO_NODE),
    "pci_address": Column("PCI address"),
    "port": Column("Port"),
    "remote_node_desc": Column("Cabled to", link=TO_NODE),
    "remote_port": Column("Its port"),
    "severity": Column("Severity", words=SEVERITIES),
    "shard": Column("Shard"),
    "shards": Column("Of"),
    "sm_guid": Column("Port GUID"),
    "sm_lid": Column("SM LID"),
    "sm_node_desc": Column("Runs on"),
    "subject": Column("Subject"),
    "subnet": Column("Subnet"),
    "type": Column("Type"),
}


def mappings(words: Words) -> list[Json]:
    options = {
        str(value): {"text": text, "color": colour, "index": index}
        for index, (value, (text, colour)) in enumerate(words.items())
    }
    return [{"type": "value", "options": options}]


def thresholds(base: str, *steps: tuple[float, str]) -> Json:
    return {
        "mode": "absolute",
        "steps": [{"value": value, "color": colour} for value, colour in [(None, base), *steps]],
    }


def panel(kind: str, title: str, about: str, size: tuple[int, int], queries: list[Json]) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "gridPos": {"w": size[0], "h": size[1]},
        "datasource": DATASOURCE,
        "targets": [
            {"refId": chr(ord("A") + index), "datasource": DATASOURCE, **query}
            for index, query in enumerate(queries)
        ],
    }


def over_time(queries: Mapping[str, str]) -> list[Json]:
    return [{"expr": expr, "legendFormat": name, "range": True} for name, expr in queries.items()]


def stat(
    title: str,
    about: str,
    expr: str,
    colours: Json | None = None,
    to: Json | None = None,
    legend: str = "",
    width: int = 4,
) -> Json:
    query = {"expr": expr, "legendFormat": legend, "instant": True, "range": False}
    return panel("stat", title, about, (width, 4), [query]) | {
        "fieldConfig": {
            "defaults": {
                "unit": "none",
                "decimals": 0,
                "noValue": "Unknown",
                "color": {"mode": "thresholds"},
                "thresholds": colours or thresholds("text"),
                "links": [to] if to else [],
            },
            "overrides": [],
        },
        "options": {
            "colorMode": "value",
            "graphMode": "none",
            "justifyMode": "center",
            "orientation": "auto",
            "percentChangeColorMode": "standard",
            "reduceOptions": {"calcs": ["lastNotNull"], "fields": "", "values": False},
            "showPercentChange": False,
            "textMode": "auto",
            "wideLayout": True,
        },
    }


def graph(
    title: str,
    about: str,
    unit: str,
    queries: Mapping[str, str],
    empty: str = "No data",
    to: Json | None = None,
    width: int = 12,
) -> Json:
    """queries maps legends to expressions."""
    return panel("timeseries", title, about, (width, 8), over_time(queries)) | {
        "fieldConfig": {
            "defaults": {
                "unit": unit,
                "min": 0,
                "noValue": empty,
                "color": {"mode": "palette-classic"},
                "custom": {"drawStyle": "line", "lineWidth": 1, "showPoints": "never"},
                "links": [to] if to else [],
            },
            "overrides": [],
        },
        "options": {
            "legend": {
                "showLegend": True,
                "displayMode": "list",
                "placement": "bottom",
                "calcs": [],
            },
            "tooltip": {"mode": "multi", "sort": "desc"},
        },
    }


def timeline(title: str, about: str, words: Words, legend: str, expr: str, width: int = 12) -> Json:
    return panel("state-timeline", title, about, (width, 8), over_time({legend: expr})) | {
        "fieldConfig": {
            "defaults": {
                "color": {"mode": "fixed", "fixedColor": "text"},
                "mappings": mappings(words),
                "custom": {"fillOpacity": 70, "lineWidth": 0},
            },
            "overrides": [],
        },
        "options": {
            "legend": {
                "showLegend": False,
                "displayMode": "list",
                "placement": "bottom",
                "calcs": [],
            },
            "tooltip": {"mode": "single", "sort": "none"},
            "mergeValues": True,
            "rowHeight": 0.9,
            "showValue": "auto",
        },
    }


def overrides(columns: Sequence[Column]) -> Iterator[Json]:
    for column in columns:
        properties: Json = {}
        if column.unit:
            properties["unit"] = column.unit
        if column.words:
            properties["mappings"] = mappings(column.words)
            properties["custom.cellOptions"] = {"type": "color-text"}
        if column.link:
            properties["links"] = [column.link]
        # Otherwise a blank cell would show the text that stands for an empty table.
        properties["noValue"] = "-"
        yield {
            "matcher": {"id": "byName", "options": column.title},
            "properties": [{"id": name, "value": value} for name, value in properties.items()],
        }


def table(
    title: str,
    about: str,
    labels: str,
    *values: tuple[Column | None, str],
    empty: str = "No data",
    sort: str = "",
    width: int = 12,
) -> Json:
    """Each value is a column, or None to show only its labels, and an expression.

    The expressions' rows are merged where the labels that they share are equal. sort is a
    column's title, after a "-" for descending order.
    """
    queries = [
        {"expr": expr, "format": "table", "instant": True, "range": False} for _, expr in values
    ]
    columns = {label: LABELS[label] for label in labels.split()}
    for index, (column, _) in enumerate(values):
        if column:
            columns[f"Value #{chr(ord('A') + index)}" if len(values) > 1 else "Value"] = column
    order = sort or next(iter(columns.values())).title
    return panel("table", title, about, (width, 8), queries) | {
        "transformations": [
            {"id": "merge", "options": {}},
            {"id": "filterFieldsByName", "options": {"include": {"names": list(columns)}}},
            {
                "id": "organize",
                "options": {
                    "excludeByName": {},
                    "indexByName": {name: index for index, name in enumerate(columns)},
                    "renameByName": {name: column.title for name, column in columns.items()},
                },
            },
        ],
        "fieldConfig": {
            "defaults": {
                "noValue": empty,
                "color": {"mode": "fixed", "fixedColor": "text"},
                "custom": {
                    "align": "auto",
                    "cellOptions": {"type": "auto"},
                    "inspect": False,
                    "minWidth": 70,
                },
            },
            "overrides": list(overrides(list(columns.values()))),
        },
        "options": {
            "frameIndex": 0,
            "showHeader": True,
            "sortBy": [{"displayName": order.lstrip("-"), "desc": order.startswith("-")}],
        },
    }


def variable(name: str, label: str, metric: str, source: str, several: bool = True) -> Json:
    """A choice among the values of the label source. "All" also matches where it is missing."""
    chosen = {
        "multi": True,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": "All", "value": "$__all"},
    }
    return {
        "type": "query",
        "name": name,
        "label": label,
        "datasource": DATASOURCE,
        "query": f"label_values({metric}, {source})",
        "refresh": 2,
        "sort": 1,
        **(chosen if several else {}),
    }


def dashboard(uid: str, title: str, about: str, variables: list[Json], panels: list[Json]) -> Json:
    """Panels fill the grid like words on a page."""
    x = y = row_height = 0
    for number, one in enumerate(panels, 1):
        place = one["gridPos"]
        if x + place["w"] > GRID_WIDTH:
            x, y, row_height = 0, y + row_height, 0
        one["id"] = number
        place.update(x=x, y=y)
        x, row_height = x + place["w"], max(row_height, place["h"])
    source = {"type": "datasource", "name": "datasource", "label": "Data source"}
    return {
        "uid": uid,
        "title": f"RDMA / {title}",
        "description": about,
        "tags": ["rdma"],
        "schemaVersion": 39,
        "editable": True,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-3h", "to": "now"},
        "links": [{
            "type": "dashboards",
            "title": "RDMA",
            "tags": ["rdma"],
            "asDropdown": False,
            "icon": "dashboard",
            "includeVars": False,
            "keepTime": True,
            "targetBlank": False,
            "tooltip": "",
        }],
        "templating": {"list": [source | {"query": "prometheus"}, *variables]},
        "panels": panels,
    }
