"""What `ethtool -m` says of a module, and the exporter's series in the same form."""

import re

from .soft_roce import shell

IDENTITY = {"Vendor name": "vendor", "Vendor PN": "part", "Vendor SN": "serial"}
TEMPERATURES = {
    "Module temperature": "temperature_celsius",
    "Module temperature high alarm threshold": "temperature_limit_celsius",
}
LANE = (
    r"(?:(?P<sent>Laser output|Transmit avg optical) power|(?:Receiver|Rcvr) signal [\w ]*?)"
    r" ?(?:\(Channel (?P<lane>\d)\))?"
)
LIMIT = r"Laser (?P<which>output|rx) power (?P<bound>high|low) alarm threshold"


def according_to_ethtool(interface):
    facts = {}
    for line in shell(f"ethtool -m {interface}").splitlines():
        name, _, text = (part.strip() for part in line.partition(" : "))
        number = text.partition(" ")[0]
        if name in IDENTITY:
            facts[IDENTITY[name]] = text
        elif name in TEMPERATURES:
            facts[TEMPERATURES[name]] = number
        elif match := re.fullmatch(LANE, name):
            facts["transmitted" if match["sent"] else "received", match["lane"] or "1"] = number
        elif match := re.fullmatch(LIMIT, name):
            direction = "transmitted" if match["which"] == "output" else "received"
            facts[direction, match["bound"]] = number
    return facts


def according_to_exporter(metrics, **labels):
    """Rounded as ethtool rounds: degrees to two places, and milliwatts to four."""
    info = metrics.labels("rdma_port_module_info", **labels)
    facts = {name: info[name] for name in IDENTITY.values()}
    for name in TEMPERATURES.values():
        for sample in metrics.select(f"rdma_port_module_{name}", **labels):
            facts[name] = f"{sample.value:.2f}"
    for name, key in ("power_watts", "lane"), ("power_limit_watts", "bound"):
        for sample in metrics.select(f"rdma_port_module_{name}", **labels):
            facts[sample.labels["direction"], sample.labels[key]] = f"{sample.value * 1000:.4f}"
    return facts
