#!/usr/bin/env python3
"""Fill a simulation's directory from the output of ibnetdiscover or fat-tree.

It writes ibsim's `topology`, and `tour.json`, which says where the programs run and what
deploy/tour may break. The faults are chosen so that all of them can be in force together.
"""

import argparse
import json
import re
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Optional

import network
from network import BadTopology, Node

MOST_BYTES = 128 << 20

Port = tuple[Node, int]
# A title, and what deploy/tour needs in order to cause the fault and to undo it.
Fault = dict[str, object]


def reachable(start: Node, without: Optional[Node] = None) -> set[Node]:
    """Only switches pass packets on, so a host with a port on each of two subnets joins none."""
    found, frontier = {start}, [start]
    while frontier:
        for link in frontier.pop().links.values():
            if link.peer not in found and link.peer is not without:
                found.add(link.peer)
                if link.peer.is_switch:
                    frontier.append(link.peer)
    return found


def check_one_subnet(nodes: list[Node]) -> None:
    first = next((node for node in nodes if node.is_switch), None)
    if not first:
        raise BadTopology("it has no switch")
    subnet = reachable(first)
    for node in nodes:
        if node not in subnet:
            raise BadTopology(
                f"line {node.line}: no cables lead from {first.description!r} to "
                f"{node.description!r}. Give each subnet a file of its own"
            )


def check_port_guids(nodes: list[Node]) -> None:
    """ibsim makes the GUID of an adapter's port by adding its number to the adapter's."""
    owners = {node.guid: node for node in nodes if node.is_switch}
    for node in nodes:
        for port in [] if node.is_switch else node.links:
            owner = owners.setdefault(node.guid + port, node)
            if owner is not node:
                raise BadTopology(
                    f"lines {owner.line} and {node.line}: these GUIDs are so close that the "
                    "simulator would give two ports the same one. Change one of them throughout"
                )


def name_of(node: Node) -> str:
    """Short, as in `MF0;NAME:MODEL/U1`, and safe to print on a terminal."""
    name = re.sub(r"^MF0;([^:]+):[^/]*/U1$", r"\1", node.description)
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def has_hosts(switch: Node) -> bool:
    return any(link.peer.is_host for link in switch.links.values())


def choose_spine(nodes: list[Node]) -> Optional[Node]:
    """A switch without hosts, whose death cuts nothing off but the nodes inside it."""
    host = next(node for node in nodes if node.is_host)
    needed = {node for node in nodes if node.is_switch or node.is_host}
    for node in nodes:
        if node.is_switch and not has_hosts(node) and needed - reachable(host, node) == {node}:
            return node
    return None


def spare_uplinks(leaf: Node, taken: set[Node]) -> list[int]:
    return [
        port for port, link in sorted(leaf.links.items())
        if link.peer.is_switch and link.peer is not leaf and link.peer not in taken
    ]


def choose_swap(leaves: list[Node], taken: set[Node]) -> Optional[tuple[Node, int, int]]:
    """Two uplinks of one leaf, to different switches if there are such."""
    fallback = None
    for leaf in reversed(leaves):
        for first, second in combinations(spare_uplinks(leaf, taken), 2):
            if leaf.links[first].peer is not leaf.links[second].peer:
                return leaf, first, second
            fallback = fallback or (leaf, first, second)
    return fallback


def choose_cable(leaves: list[Node], taken: set[Node]) -> Port:
    """An uplink, or else a host's cable."""
    for leaf in leaves:
        if leaf not in taken and (ports := spare_uplinks(leaf, taken)):
            return leaf, ports[-1]
    return leaves[0], max(port for port, link in leaves[0].links.items() if link.peer.is_host)


def plugging(leaf: Node, ports: tuple[int, int], like: tuple[int, int]) -> list[str]:
    """ibsim's commands that give each of `ports` the cable that the file has at `like`."""
    commands = [f'Unlink "{leaf.id}"[{port}]' for port in ports]
    for port, source in zip(ports, like):
        link = leaf.links[source]
        commands.append(f'Link "{leaf.id}"[{port}] "{link.peer.id}"[{link.peer_port}]')
    return commands


def choose_faults(nodes: list[Node], rogue: Optional[Node]) -> dict[str, Fault]:
    faults: dict[str, Fault] = {}
    leaves = [node for node in nodes if node.is_switch and has_hosts(node)]
    taken: set[Node] = set()

    if spine := choose_spine(nodes):
        taken.add(spine)
        faults["kill-spine"] = {
            "title": f"Kill the spine {name_of(spine)}",
            "do": [f'Unlink "{spine.id}"'],
            "undo": [f'ReLink "{spine.id}"'],
        }
    if swap := choose_swap(leaves, taken):
        leaf, first, second = swap
        taken.add(leaf)
        faults["swap-uplinks"] = {
            "title": f"Swap the uplinks in ports {first} and {second} of {name_of(leaf)}",
            "do": plugging(leaf, (first, second), like=(second, first)),
            "undo": plugging(leaf, (first, second), like=(first, second)),
        }
    leaf, port = choose_cable(leaves, taken)
    faults["spoil-cable"] = {
        "title": f"Spoil the cable in port {port} of {name_of(leaf)}",
        "port": f'"{leaf.id}"[{port}]',
    }
    if rogue:
        faults["start-rogue"] = {
            "title": f"Start a rogue subnet manager on {name_of(rogue)}",
            "node": rogue.id,
        }
    return faults


def choose_seats(nodes: list[Node]) -> list[Node]:
    """For the master, the standby, the exporter and, if there is a fourth, the rogue."""
    # ibsim attaches a program to its node's first port.
    hosts = [node for node in nodes if node.is_host and 1 in node.links]
    if len(hosts) < 3:
        raise BadTopology(
            "two subnet managers and the exporter need three adapters with a cable in port 1, "
            f"and it has {len(hosts)}"
        )
    return hosts[:3] + hosts[3:][-1:]


def describe(nodes: list[Node]) -> None:
    adapters = sum(node.is_host for node in nodes)
    switches = sum(node.is_switch for node in nodes)
    print(
        f"Simulating an InfiniBand fabric: {adapters} adapters, {switches} "
        f"{'switch' if switches == 1 else 'switches'}, a master and a standby subnet manager."
    )
    ends = Counter(link.speed for node in nodes for link in node.links.values())
    for speed in sorted(set(ends) - set(network.SPEEDS)):
        print(
            f"The simulator has no speed {speed!r}, so {ends[speed] // 2} cables run at "
            f"{network.FASTEST}."
        )


def prepare(data: bytes, directory: Path) -> None:
    if len(data) > MOST_BYTES:
        raise BadTopology(f"it is larger than {MOST_BYTES >> 20} MiB")
    nodes = network.read(data)
    check_one_subnet(nodes)
    check_port_guids(nodes)
    master, standby, exporter, *spare = choose_seats(nodes)
    tour = {
        "master": master.id,
        "exporter": exporter.id,
        "faults": choose_faults(nodes, spare[0] if spare else None),
    }
    text = "".join(f"{line}\n" for line in network.render(nodes))
    (directory / "topology").write_bytes(text.encode("utf-8", "surrogateescape"))
    (directory / "tour.json").write_text(json.dumps(tour))
    (directory / "seats").write_text(f"{master.id} {standby.id} {exporter.id} {len(nodes)}\n")
    describe(nodes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("directory", type=Path)
    args = parser.parse_args()
    try:
        with open(args.file, "rb") as file:
            prepare(file.read(MOST_BYTES + 1), args.directory)
    except OSError as error:
        sys.exit(f"Cannot simulate {args.file}: {error.strerror}.")
    except BadTopology as error:
        sentence = str(error) if str(error).endswith("?") else f"{error}."
        sys.exit(f"Cannot simulate {args.file}: {sentence}")


if __name__ == "__main__":
    main()
