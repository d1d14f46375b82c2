"""Grafana's JSON for a whole dashboard: its variables, annotations and layout."""

import itertools
from collections.abc import Sequence

from .columns import Json
from .panels import DATASOURCE

GRID_WIDTH = 24
ALL = {"multi": True, "includeAll": True, "current": {"text": "All", "value": "$__all"}}


def query_variable(name: str, label: str, query: str) -> Json:
    return {
        "type": "query",
        "name": name,
        "label": label,
        "datasource": DATASOURCE,
        "query": query,
        "refresh": 2,
        "sort": 1,
    }


def one_of(name: str, label: str, series: str, source: str) -> Json:
    """A choice among the values of the label `source`."""
    return query_variable(name, label, f"label_values({series}, {source})")


def one_by_name(name: str, label: str, series: str) -> Json:
    """A choice among the values of the label `choice`, whose last word is the variable's value."""
    variable = query_variable(name, label, f"query_result(group by (choice) ({series}))")
    return variable | {"regex": '/choice="(?<text>.* (?<value>[^ ]+))"/'}


def several(variable: Json) -> Json:
    """Offers "All", which also matches where the label is missing, and keeps the query short."""
    return variable | ALL | {"allValue": ".*"}


def all_found(name: str, label: str, series: str, source: str) -> Json:
    """Here "All" lists the values that the query finds, so Prometheus reads only their series."""
    variable = query_variable(name, label, f"query_result(group by ({source}) ({series}))")
    return variable | ALL | {"regex": '/="(?<text>(?<value>.+))"/'}


def looked_up(name: str, series: str, source: str) -> Json:
    """The same, hidden."""
    return all_found(name, name, series, source) | {"hide": 2, "skipUrlSync": True}


def events(name: str, colour: str, title: str, tags: str, expr: str) -> Json:
    """Marks on every graph. Grafana reads a title as HTML, so devices' names go in the tags."""
    return {
        "name": name,
        "datasource": DATASOURCE,
        "enable": True,
        "hide": False,
        "iconColor": colour,
        "expr": f"topk(5, {expr})",
        "step": "2m",
        "titleFormat": title,
        "tagKeys": ",".join(tags.split()),
    }


def section(title: str, panels: list[Json], collapsed: bool = False) -> list[Json]:
    """A heading over panels. Grafana runs no query of a collapsed section until it is opened."""
    heading = {
        "type": "row",
        "title": title,
        "collapsed": collapsed,
        "gridPos": {"w": GRID_WIDTH, "h": 1},
    }
    if collapsed:
        return [heading | {"panels": panels}]
    return [heading | {"panels": []}, *panels]


def lay_out(panels: list[Json], numbers: "itertools.count[int]", top: int = 0) -> None:
    """Panels fill the grid like words on a page."""
    x, y, row_height = 0, top, 0
    for panel in panels:
        place = panel["gridPos"]
        if x + place["w"] > GRID_WIDTH:
            x, y, row_height = 0, y + row_height, 0
        panel["id"] = next(numbers)
        place.update(x=x, y=y)
        x, row_height = x + place["w"], max(row_height, place["h"])
        lay_out(panel.get("panels", []), numbers, y + 1)


def thin_out(panels: list[Json]) -> None:
    """Grafana would ask for a point for each pixel, which is too slow with thousands of ports."""
    for panel in panels:
        if panel["type"] == "timeseries":
            panel["maxDataPoints"] = 60
        thin_out(panel.get("panels", []))


def dashboard(
    uid: str,
    title: str,
    about: str,
    variables: Sequence[Json],
    annotations: Sequence[Json],
    panels: list[Json],
    infiniband_only: bool = False,
    many_ports: bool = False,
) -> Json:
    if many_ports:
        thin_out(panels)
    lay_out(panels, itertools.count(1))
    source = {"type": "datasource", "name": "datasource", "label": "Data source"}
    return {
        "uid": uid,
        "title": f"RDMA / {title}",
        "description": about,
        # The chart leaves out the dashboards with the second tag on a site without InfiniBand.
        "tags": ["rdma", "infiniband"] if infiniband_only else ["rdma"],
        "schemaVersion": 39,
        "editable": True,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-3h", "to": "now"},
        "links": [{
            "type": "dashboards",
            "title": "RDMA dashboards",
            "tags": ["rdma"],
            "asDropdown": True,
            "icon": "dashboard",
            "includeVars": False,
            "keepTime": True,
            "targetBlank": False,
            "tooltip": "",
        }],
        "templating": {"list": [source | {"query": "prometheus"}, *variables]},
        "annotations": {"list": list(annotations)},
        "panels": panels,
    }
