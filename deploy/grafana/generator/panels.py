"""Grafana's JSON for each kind of panel.

An empty result may mean that all is well, or that nothing was read. So the text of an empty panel
never claims health. A panel claims it only through an AllClear, which needs data to show.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from .columns import LABELS, Column, Json, Words
from .promql import constant

DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
NO_DATA = "No data"
NOTHING_ROSE = "Nothing to draw: nothing was counted, or nothing was read"


@dataclass(frozen=True)
class AllClear:
    """What a panel says while its query finds nothing, and `evidence` shows that it looked."""

    text: str
    evidence: str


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


# "Unknown" takes the base colour, which must therefore never be green.
PLAIN = thresholds("text")
RED_IF_ANY = thresholds("text", (0, "green"), (1, "red"))
ORANGE_IF_ANY = thresholds("text", (0, "green"), (1, "orange"))
EXACTLY_ONE = thresholds("text", (0, "red"), (1, "green"), (2, "red"))


def panel(kind: str, title: str, about: str, size: tuple[int, int], queries: list[Json]) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "gridPos": {"w": size[0], "h": size[1]},
        "datasource": DATASOURCE,
        "targets": [
            {"refId": chr(ord("A") + index), "datasource": DATASOURCE, "editorMode": "code"} | query
            for index, query in enumerate(queries)
        ],
    }


def over_time(queries: Mapping[str, str]) -> list[Json]:
    return [{"expr": expr, "legendFormat": name, "range": True} for name, expr in queries.items()]


def override(field: str, properties: Json) -> Json:
    return {
        "matcher": {"id": "byName", "options": field},
        "properties": [{"id": name, "value": value} for name, value in properties.items()],
    }


def legend(shown: bool) -> Json:
    return {"showLegend": shown, "displayMode": "list", "placement": "bottom", "calcs": []}


def stat(
    title: str,
    about: str,
    expr: str,
    colours: Json = PLAIN,
    to: Json | None = None,
    name: str = "",
    unit: str = "none",
    width: int = 4,
) -> Json:
    query = {"expr": expr, "legendFormat": name, "instant": True, "range": False}
    return panel("stat", title, about, (width, 3), [query]) | {
        "fieldConfig": {
            "defaults": {
                "unit": unit,
                "noValue": "Unknown",
                "color": {"mode": "thresholds"},
                "thresholds": colours,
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
    empty: str = NO_DATA,
    clear: AllClear | None = None,
    to: Json | None = None,
    width: int = 12,
) -> Json:
    """`queries` maps legends to expressions. An all-clear is a line at 0."""
    if clear:
        anything = " or ".join(queries.values())
        queries = {**queries, clear.text: f"0 * group({clear.evidence}) unless on () ({anything})"}
    # Lone points are drawn, since a short burst of errors may be no more than one.
    style: Json = {"drawStyle": "line", "lineWidth": 1, "showPoints": "auto", "pointSize": 3}
    defaults: Json = {
        "unit": unit,
        "noValue": empty,
        "color": {"mode": "palette-classic"},
        "custom": style,
        "links": [to] if to else [],
    }
    if unit not in ("dBm", "celsius"):
        defaults["min"] = 0
        # Without this, Grafana would scale a line at 0 to 100.
        style["axisSoftMax"] = 0.01 if unit == "percentunit" else 1
    overrides = []
    if clear:
        overrides.append(override(clear.text, {"color": {"mode": "fixed", "fixedColor": "gray"}}))
    return panel("timeseries", title, about, (width, 8), over_time(queries)) | {
        "fieldConfig": {"defaults": defaults, "overrides": overrides},
        "options": {"legend": legend(True), "tooltip": {"mode": "multi", "sort": "desc"}},
    }


def timeline(title: str, about: str, words: Words, name: str, expr: str, width: int = 12) -> Json:
    return panel("state-timeline", title, about, (width, 8), over_time({name: expr})) | {
        "fieldConfig": {
            "defaults": {
                "color": {"mode": "fixed", "fixedColor": "text"},
                "mappings": mappings(words),
                "custom": {"fillOpacity": 70, "lineWidth": 0},
            },
            "overrides": [],
        },
        "options": {
            "legend": legend(False),
            "tooltip": {"mode": "single", "sort": "none"},
            "mergeValues": True,
            "rowHeight": 0.9,
            "showValue": "auto",
        },
    }


def column_override(column: Column) -> Json:
    # Otherwise a blank cell would show the text that stands for an empty table.
    properties: Json = {"noValue": "-"}
    not_a_number = {"type": "special", "options": {"match": "nan", "result": {"text": "-"}}}
    if column.unit:
        properties["unit"] = column.unit
        properties["mappings"] = [not_a_number]
    if column.unit in ("percentunit", "sci", "dB"):
        properties["decimals"] = 1
    if column.words:
        properties["mappings"] = [*mappings(column.words), not_a_number]
        properties["custom.cellOptions"] = {"type": "color-text"}
    if column.link:
        properties["links"] = [column.link]
    if column.width:
        properties["custom.width"] = column.width
    if column.hidden:
        # Newer versions of Grafana have the second name for it. Each ignores the other's.
        properties["custom.hidden"] = True
        properties["custom.hideFrom.viz"] = True
    return override(column.title, properties)


def table(
    title: str,
    about: str,
    labels: str | Mapping[str, Column],
    *values: tuple[Column | None, str],
    empty: str = NO_DATA,
    clear: AllClear | None = None,
    sort: str = "",
    width: int = 12,
    height: int = 8,
) -> Json:
    """Each value is a column, or None to show only its labels, and an expression.

    The expressions' rows are merged where the labels that they share are equal. `sort` is a
    column's title, after a "-" for descending order. An all-clear is a row that has only its text.
    """
    columns = columns_of(labels) if isinstance(labels, str) else dict(labels)
    order = sort or next(iter(columns.values())).title
    expressions = [expr for _, expr in values]
    if clear:
        (found,) = expressions
        row = constant(f"NaN * group({clear.evidence})", "all_clear", "yes")
        expressions = [f"({found}) or on () {row}"]
        columns = {"all_clear": Column("Result", words={"yes": (clear.text, "green")}), **columns}
    for index, (column, _) in enumerate(values):
        if column:
            columns[f"Value #{chr(ord('A') + index)}" if len(values) > 1 else "Value"] = column
    queries = [
        {"expr": expr, "format": "table", "instant": True, "range": False} for expr in expressions
    ]
    return panel("table", title, about, (width, height), queries) | {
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
            "overrides": [column_override(column) for column in columns.values()],
        },
        "options": {
            "frameIndex": 0,
            "showHeader": True,
            "sortBy": [{"displayName": order.lstrip("-"), "desc": order.startswith("-")}],
        },
    }


def columns_of(labels: str) -> dict[str, Column]:
    return {label: LABELS[label] for label in labels.split()}


def needs(what: str) -> str:
    """The text of an empty panel whose data not every site has."""
    return f"{NO_DATA}. This needs {what}."
