"""Read what ibnetdiscover prints, and write it in the form that ibsim loads.

ibsim must not be given a site's file as it is. It knows no speed above HDR, needs every tab and
line ending in its place, and obeys lines that start with "do" or "include".
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

KINDS = {"switch": "Switch", "ca": "Ca", "hca": "Ca", "rt": "Rt"}
SPEEDS = ("SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR")
FASTEST = SPEEDS[-1]
MOST_PORTS = 254
MOST_LIDS = 0xBFFF

# Switch 36 "S-0002c90300a1b2c0"  # "leaf1" enhanced port 0 lid 2 lmc 0
NODE_LINE = re.compile(r'(switch|ca|hca|rt)\s*([0-9]{1,9})\s*"([^"]+)"(?:[^"]*"(.*)")?', re.I)
# [1](2c90300d4e5f1) "S-0002c90300a1b2c0"[7]  # lid 9 lmc 0 "leaf1" lid 2 4xEDR
PORT_LINE = re.compile(r'\[([0-9]{1,9})\][^"]*"([^"]+)"\s*\[([0-9]{1,9})\](.*)')
# devid=0xd2f0, or the GUID of the node that follows: switchguid=0x2c90300a1b2c0
SETTING = re.compile(
    r"(?:(vendid|devid|sysimgguid)|(?:switch|h?ca|rt)guid)=0x([0-9a-f]{1,16})\b", re.I
)
GUID_IN_ID = re.compile(r"[SHR]-([0-9a-f]{16})", re.I)
RATE = re.compile(r"\b(1|2|4|8|12)x(\S+)", re.I)


class BadTopology(Exception):
    """Its text names the cause."""


@dataclass(eq=False)
class Node:
    kind: str
    guid: int
    ports: int
    description: str
    settings: dict[str, int]
    line: int
    # What ibsim calls it. This is also a directory's name, and a word of ibsim's commands.
    id: str
    links: dict[int, "Link"] = field(default_factory=dict, repr=False)

    @property
    def is_switch(self) -> bool:
        return self.kind == "Switch"

    @property
    def is_host(self) -> bool:
        return self.kind == "Ca" and "Aggregation Node" not in self.description


@dataclass
class Link:
    peer: Node
    peer_port: int
    width: str
    speed: str
    line: int


def decode(data: bytes) -> str:
    """A node's description may be any bytes, so those that are not UTF-8 are kept as they are."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise BadTopology(f"line {line} has a NUL byte. If the file is compressed, unpack it first")
    return data.decode("utf-8-sig", "surrogateescape")


def make_node(match: re.Match[str], settings: dict[str, int], line: int) -> Node:
    keyword, ports, name, description = match.groups()
    guid = settings.pop("guid", 0)
    if in_name := GUID_IN_ID.fullmatch(name):
        guid = int(in_name[1], 16)
    if not guid:
        raise BadTopology(f"line {line}: the node {name!r} has no GUID")
    if not 1 <= int(ports) <= MOST_PORTS:
        raise BadTopology(f"line {line}: a node has 1 to {MOST_PORTS} ports, not {ports}")
    is_plain = in_name or re.fullmatch(r"[A-Za-z]{1,20}[0-9]{1,9}", name)
    node_id = name if is_plain else f"N-{guid:016x}"
    kind = KINDS[keyword.lower()]
    return Node(kind, guid, int(ports), description or name, settings, line, node_id)


def plug(node: Node, port: int, link: Link) -> None:
    if not 1 <= port <= node.ports:
        raise BadTopology(f"line {link.line}: {node.description!r} has no port {port}")
    known = node.links.setdefault(port, link)
    if (known.peer, known.peer_port) != (link.peer, link.peer_port):
        raise BadTopology(
            f"lines {known.line} and {link.line} give port {port} of {node.description!r} "
            "different far ends. Was a cable moved while ibnetdiscover ran?"
        )


def connect(node: Node, match: re.Match[str], line: int, nodes: dict[str, Node]) -> None:
    """Each cable is listed from both ends, and either listing is enough."""
    port, peer_name, peer_port = int(match[1]), match[2], int(match[3])
    peer = nodes.get(peer_name)
    if not peer:
        raise BadTopology(
            f"line {line}: the cable leads to {peer_name!r}, which the file does not describe. "
            "Is the file cut short?"
        )
    if (node, port) == (peer, peer_port):
        raise BadTopology(f"line {line}: the port is cabled to itself")
    rate = RATE.search(match[4].rpartition('"')[2])
    width, speed = (rate[1], rate[2].upper()) if rate else ("4", "unknown")
    plug(node, port, Link(peer, peer_port, width, speed, line))
    plug(peer, peer_port, Link(node, port, width, speed, line))


def read(data: bytes) -> list[Node]:
    """Other lines than those of nodes and ports are passed over, as in a terminal's log."""
    by_name: dict[str, Node] = {}
    by_guid: dict[int, Node] = {}
    port_lines: list[tuple[Node, re.Match[str], int]] = []
    settings: dict[str, int] = {}
    node = None

    for number, line in enumerate(re.split(r"\r\n|\r|\n", decode(data)), 1):
        line = line.strip()
        if match := SETTING.match(line):
            settings[(match[1] or "guid").lower()] = int(match[2], 16)
            node = None
        elif match := NODE_LINE.match(line):
            node = make_node(match, settings, number)
            if earlier := by_name.get(match[3]) or by_guid.get(node.guid):
                raise BadTopology(
                    f"lines {earlier.line} and {number} describe the same node. "
                    "Does the file hold more than one run of ibnetdiscover?"
                )
            by_name[match[3]] = by_guid[node.guid] = node
            settings = {}
        elif by_name and re.match(r"\[[0-9]+\]", line):
            match = PORT_LINE.match(line)
            if not match:
                raise BadTopology(f"line {number}: the port has no far end, such as \"NODE\"[1]")
            if not node:
                raise BadTopology(f"line {number}: no Switch or Ca line comes before this port")
            port_lines.append((node, match, number))

    if not port_lines:
        raise BadTopology("it lists no cables. Make it with `ibnetdiscover >FILE`, without options")
    if len(by_name) > MOST_LIDS:
        raise BadTopology(f"it has {len(by_name)} nodes, and a subnet holds {MOST_LIDS} at most")
    for node, match, number in port_lines:
        connect(node, match, number, by_name)
    return list(by_name.values())


def render(nodes: list[Node]) -> Iterator[str]:
    """The first line is a comment with the options that ibsim needs, as fat-tree's is."""
    switches = sum(node.is_switch for node in nodes)
    ports = sum(node.ports for node in nodes) + switches  # each has a port 0
    yield f"# -N {len(nodes)} -S {switches} -P {ports} -L {MOST_LIDS + 1}"
    for node in nodes:
        yield ""
        # ibsim would carry a device ID over to the next node, so each has its own.
        for key, value in {"devid": 0, **node.settings}.items():
            yield f"{key}={value:#x}"
        yield f"{node.kind.lower()}guid={node.guid:#018x}"
        description = node.description.replace('"', "'")[:64]
        yield f'{node.kind} {node.ports} "{node.id}" # "{description}" enhanced port 0'
        for port, link in sorted(node.links.items()):
            speed = link.speed if link.speed in SPEEDS else FASTEST
            yield f'[{port}] "{link.peer.id}"[{link.peer_port}] # lid 0 {link.width}x{speed}'
