"""Faults that show only when a host's rails are compared."""

import re
import subprocess
from pathlib import Path

import pytest
from harness.paths import RIGS
from harness.soft_roce import gid_index, shell, wait_for_gid

APART = ["192.0.2.1", "198.51.100.1", "203.0.113.1"]
TOGETHER = ["192.0.2.1", "192.0.2.2"]
SETTINGS = Path("/proc/sys/net/ipv4/conf")


def advised_command(finding):
    return re.search("`(.*?)`", finding["advice"])[1]


def add_address_again(interface, device, address):
    shell(f"ip address delete {address}/24 dev {interface}")
    wait_for_gid(device, address, present=False)
    shell(f"ip address add {address}/24 dev {interface}")
    wait_for_gid(device, address)


def test_a_gid_that_moved_and_an_mtu_that_differs(rails, diagnose, background):
    rails.add(APART[0])
    job = background(RIGS / "refused_read", 1)
    job.wait_for_output("ready")
    rails.add(*APART[1:])

    # The job's queue pairs keep the old slot from being used again.
    add_address_again("rail0", "rxe0", APART[0])
    moved, usual = gid_index("rxe0", APART[0]), gid_index("rxe1", APART[1])
    finding = diagnose().only("gid_differs", "warning")
    assert finding["summary"] == (
        f"rxe0 port 1 has GID index {moved}, and 2 like ports have {usual}."
    )

    job.close()
    add_address_again("rail0", "rxe0", APART[0])
    shell("ip link set rail0 mtu 9000; ip link set rail2 mtu 9000")
    finding = diagnose().only("mtu_differs", "warning")
    assert finding["summary"] == "rxe1 port 1 has MTU 1500, and 2 like ports have 9000."

    shell(advised_command(finding))
    diagnose().assert_healthy("gid_differs", "mtu_differs", "arp_flux")


@pytest.fixture
def one_subnet(rails):
    """Two rails and their switch in one IP subnet. What is set for all interfaces is put back."""
    files = [SETTINGS / "all" / name for name in ("arp_ignore", "arp_announce", "rp_filter")]
    before = {file: file.read_text() for file in files}
    rails.add(*TOGETHER)
    shell("ip -n switch address add 192.0.2.99/24 dev fabric")
    yield
    for file, text in before.items():
        file.write_text(text)
    shell("while ip rule delete priority 100 2>/dev/null; do :; done")


def second_rail_answers_arp(seconds):
    ask = f"ip netns exec switch busybox arping -f -w {seconds} -I fabric {TOGETHER[1]}"
    return subprocess.run(ask.split(), stdout=subprocess.DEVNULL).returncode == 0


def filter_strictly():
    for interface in "rail0", "rail1":
        (SETTINGS / interface / "arp_ignore").write_text("1")
        (SETTINGS / interface / "rp_filter").write_text("1")


def test_rails_in_one_subnet_are_mended_by_the_advised_settings(one_subnet, diagnose):
    assert "the wrong one may answer" in diagnose().only("arp_flux", "info")["summary"]

    filter_strictly()
    assert not second_rail_answers_arp(seconds=1)
    finding = diagnose(unprivileged=True).only("arp_flux", "warning")
    assert finding["subject"] == "192.0.2.0/24"

    shell(advised_command(finding))
    assert second_rail_answers_arp(seconds=30)
    diagnose().assert_healthy("arp_flux")


def test_rails_in_one_subnet_may_have_a_routing_table_each(one_subnet, diagnose):
    filter_strictly()
    for number, address in enumerate(TOGETHER):
        shell(f"""
            ip route add 192.0.2.0/24 dev rail{number} table 10{number}
            ip rule add from {address} table 10{number} priority 100
        """)

    assert second_rail_answers_arp(seconds=30)
    diagnose(unprivileged=True).assert_healthy("arp_flux")
