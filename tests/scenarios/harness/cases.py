"""Reads the machines in sysfs/cases. The README there gives the format."""

import errno
import os
from contextlib import nullcontext

from .doctor import VERDICTS, Diagnosis, run_doctor
from .exposition import parse_selector
from .interfaces import Interface, own_network

HEALTHY = """\
file {0}/fw_ver 20.39.1002
file {0}/board_id MT_0000000223
file {0}/hca_type MT4123
file {0}/ports/1/state 4: ACTIVE
file {0}/ports/1/phys_state 5: LinkUp
file {0}/ports/1/rate 200 Gb/sec (4X HDR)
file {0}/ports/1/link_layer InfiniBand
file {0}/ports/1/lid 0x2a
file {0}/ports/1/sm_lid 0x1
file {0}/ports/1/counters/port_xmit_data 250000
expect rdma_port_state_id{{device="{0}",port="1"}} 4
expect rdma_port_rate_bytes_per_second{{device="{0}",port="1"}} 25000000000
expect rdma_port_transmitted_bytes_total{{device="{0}",port="1"}} 1000000
"""

ENTRIES = ("file", "dir", "link", "unreadable", "hang")
CHECKS = ("expect", "absent", "positive", "type", "reads")
WORDING = ("says", "never")


def unescape(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


def in_sysfs(path):
    path = unescape(path).decode()
    return path[1:] if path.startswith("/") else f"class/infiniband/{path}"


def under_memlock_limit(kib):
    prefix = ["prlimit", f"--memlock={kib * 1024}"]
    if os.geteuid() == 0:
        prefix += ["setpriv", "--bounding-set=-ipc_lock"]
    return prefix


class Case:
    def __init__(self, text):
        self.entries, self.flags, self.checks = [], [], []
        self.interfaces, self.wording, self.prefix = [], [], []
        self.verdict, self.faults = None, []
        self._parse(text)
        verbs = {line[0] for line in self.entries + self.checks}
        self.needs_fuse = bool(verbs & {"unreadable", "hang", "reads"})
        assert self.checks or self.verdict, "the case expects nothing"
        assert self.verdict or not self.wording, "says and never need a doctor line"

    def _parse(self, text):
        for line in text.splitlines():
            verb, _, rest = line.partition(" ")
            if verb in ENTRIES:
                path, _, argument = rest.partition(" ")
                self.entries.append((verb, in_sysfs(path), argument))
            elif verb in CHECKS:
                self.checks.append((verb, rest))
            elif verb == "healthy":
                self._parse(HEALTHY.format(rest))
            elif verb == "flag":
                self.flags.append(rest)
            elif verb == "interface":
                name, index, *addresses = rest.split()
                self.interfaces.append(Interface(name, int(index), addresses))
            elif verb == "memlock":
                self.prefix = under_memlock_limit(int(rest))
            elif verb == "doctor":
                self.verdict, *self.faults = rest.split()
            elif verb in WORDING:
                self.wording.append((verb, rest))
            elif verb not in ("", "#"):
                raise ValueError(f"unknown line: {line}")

    def network(self):
        """The context in which to run the exporter."""
        return own_network(self.interfaces) if self.interfaces else nullcontext()

    def build(self, sysfs, procfs):
        for name in "all", *(interface.name for interface in self.interfaces):
            procfs.set_arp(name)
        for verb, path, argument in self.entries:
            if verb == "dir":
                sysfs.mkdir(path)
            elif verb == "link":
                sysfs.link(path, argument)
            else:
                sysfs.write(path, unescape(argument) + b"\n")
            if verb == "unreadable":
                sysfs.fail(sysfs.path / path, getattr(errno, argument))
            elif verb == "hang":
                sysfs.hang(sysfs.path / path)

    def verify(self, metrics, sysfs):
        def values(selector):
            name, labels = parse_selector(selector)
            return [sample.value for sample in metrics.select(name, **labels)]

        for verb, text in self.checks:
            subject, _, last = text.rpartition(" ")
            if verb == "expect":
                assert values(subject) == [int(last)], text
            elif verb == "absent":
                assert values(text) == [], text
            elif verb == "positive":
                assert sum(values(text)) > 0, text
            elif verb == "type":
                assert metrics.types.get(subject) == last, text
            else:
                assert len(sysfs.reads(sysfs.path / in_sysfs(subject))) <= int(last), text

    def verify_doctor(self, exporter, *flags):
        diagnosis = Diagnosis(exporter, *flags, prefix=self.prefix)
        assert VERDICTS[diagnosis.status].lower() == self.verdict, diagnosis.reason
        assert sorted(diagnosis.faults) == sorted(self.faults), diagnosis.findings
        if not self.wording:
            return
        printed = run_doctor(exporter, "--verbose", *flags, prefix=self.prefix).stdout
        for verb, text in self.wording:
            assert (text in printed) == (verb == "says"), f"{verb} {text}:\n{printed}"
