"""What the fabric collector should say of a simulated fabric, and what it sends to find out."""

import re
from collections import Counter

from .fabric import Mad, guid
from .waiting import wait_until

ONLY_FABRIC = ["--collector.disable-defaults", "--collector.fabric"]
OFTEN = "--collector.fabric.interval=200ms"
OBSERVER = "host0010"
DOWN, INIT, ACTIVE = 1, 2, 4
LID_ROUTED, PERFORMANCE, DIRECTED = 0x01, 0x04, 0x81
QUANTUM = 0xD2F0

# Lines for a PhysicalLayer, with which every node offers the standard attributes of RS-FEC.
STANDARD_FEC = (
    "* * port-info has_mask2=1 has_info_ext=1",
    "* * port-info-ext has_fec_mode=1 fec_mode=2",
    "* * pma-class-info has_rs_fec=1",
    "* * fec-counters",
)


def cables(topology):
    """(node, port) -> (node, port), both ways, for each cable of a fat-tree topology."""
    found = {}
    for node, lines in re.findall(r'^(?:Ca|Switch) \d+ "(\w+)".*\n((?:\[.*\n)*)', topology, re.M):
        for port, far_node, far_port in re.findall(r'\[(\d+)\] "(\w+)"\[(\d+)\]', lines):
            found[node, int(port)] = far_node, int(far_port)
    return found


def name_of(node_guid):
    """The reverse of guid."""
    kind = ["host", "leaf", "spine", "core"][int(node_guid[2:10], 16) % 16 - 1]
    return f"{kind}{int(node_guid[10:], 16) // 16:04d}"


def at(node, port):
    """The labels that pick a port."""
    return {"node_guid": guid(node), "port": port}


def port_of(labels, prefix=""):
    return name_of(labels[f"{prefix}node_guid"]), int(labels[f"{prefix}port"])


def by_port(metrics, name, **labels):
    samples = metrics.select(f"rdma_fabric_port_{name}", **labels)
    return {port_of(sample.labels): sample.value for sample in samples}


def far_ends(metrics):
    """Like cables, from a response."""
    return {
        port_of(sample.labels): port_of(sample.labels, "remote_")
        for sample in metrics.select("rdma_fabric_port_info")
        if sample.labels.get("remote_node_guid")
    }


def wait_for_sweep(server, cabling, gone=(), down=()):
    """Scrape until the nodes that are gone have no series, and all the rest are whole.

    down lists the ports that should be down; None leaves that open.
    """
    left = {port: far for port, far in cabling.items() if port[0] not in gone}
    nodes = {node for node, _ in left}

    def count(names):
        hosts = sum(name.startswith("host") for name in names)
        return {"ca": hosts, "switch": len(names) - hosts}

    def check(metrics):
        assert metrics.by("rdma_fabric_nodes", "node_type") == count(nodes)
        assert metrics.by("rdma_fabric_unreachable_nodes", "node_type") == count(gone)
        exported = {dict(labels).get("node_guid") for _, labels in metrics.series} - {None}
        assert set(map(name_of, exported)) == nodes
        assert far_ends(metrics) == left
        for counter in "link_downed_total", "received_bytes_total":
            assert by_port(metrics, counter).keys() == left.keys()
        states = by_port(metrics, "state_id")
        for port in left if down is not None else ():
            assert states.get(port) == (DOWN if port in down else ACTIVE), port
        assert metrics.value("rdma_exporter_collector_success", collector="fabric") == 1
        assert not metrics.value("rdma_exporter_collector_truncated", collector="fabric")

    return server.eventually(check)


def lid_of(fabric, node):
    listing = fabric.run(OBSERVER, "ibnetdiscover", "--ports")
    own = guid(node, 1 if node.startswith("host") else 0)
    return int(re.search(rf"^\w+ +(\d+) +\d+ {own}", listing, re.M)[1])


class Traffic:
    """The packets of the one exporter that runs with env."""

    def __init__(self, fabric, **more):
        self._log = fabric.directory / "traffic"
        self._log.touch()
        self.env = {**fabric.env(OBSERVER, count_mads=True, **more), "MAD_COUNT": self._log}

    def discoveries(self, switches):
        """Only a discovery asks for SwitchInfo, once of each switch."""
        return self._log.read_bytes().count(b"81/12/01") // switches

    def rounds(self):
        """The packets of each finished round. One begins where directed routes do."""
        rounds, was_directed = [], False
        for line in self._log.read_text().split("\n")[:-1]:
            mad = Mad(*(int(field, 16) for field in line.split()[0].split("/")))
            if mad.management_class == DIRECTED and not was_directed:
                rounds.append(Counter())
            was_directed = mad.management_class == DIRECTED
            rounds[-1][mad] += 1
        return rounds[:-1]

    def next_rounds(self, count):
        """Wait, without scraping, for rounds that have yet to begin."""
        first = len(self.rounds()) + 1
        wait_until(lambda: len(self.rounds()) >= first + count, f"{count} rounds")
        return self.rounds()[first:first + count]


def with_model(topology, device_id, kind=r"\w+"):
    """Give a NodeInfo device id to a fat tree's switches, or to those of one kind, such as leaf."""
    def model(found):
        return f"devid={device_id if re.match(kind, found[1]) else 0:#x}\n{found[0]}"

    return re.sub(r'^Switch \d+ "(\w+)"', model, topology, flags=re.M)
