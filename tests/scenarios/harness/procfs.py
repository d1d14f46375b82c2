"""Invented procfs trees."""

import os

from .sysfs import Directory


class Procfs(Directory):
    """A stand-in for a host's /proc."""

    def __init__(self, path):
        super().__init__(path)
        self.flag = f"--path.procfs={path}"
        self.add_process(1, "systemd")
        self.add_process(2, "kthreadd")

    def set_arp(self, interface, arp_ignore=0, rp_filter=0):
        """The defaults are the kernel's."""
        settings = {"arp_ignore": arp_ignore, "rp_filter": rp_filter}
        self.at(f"sys/net/ipv4/conf/{interface}").write_all(settings)

    def add_process(self, pid, name, **thread):
        self.add_thread(pid, pid, name, **thread)

    def add_thread(
        self, pid, tid, name, state="S", wchan="do_poll", holds="/dev/null", cgroup="0::/"
    ):
        for directory in self.at(f"{tid}"), self.at(f"{pid}/task/{tid}"):
            directory.write_all({
                "stat": f"{tid} ({name}) {state} " + "0 " * 18 + "4711 0 0",
                "status": f"Name:\t{name}\nState:\t{state}\nTgid:\t{pid}\nPid:\t{tid}\n"
                "voluntary_ctxt_switches:\t10\nnonvoluntary_ctxt_switches:\t2",
                "wchan": wchan.encode(),
                "cgroup": cgroup,
            })
            directory.link("fd/3", holds)
            # The real ones take a lock that a stuck process may hold, and so block as these do.
            for blocking in "cmdline", "environ", "maps", "smaps":
                os.mkfifo(directory.path / blocking)
