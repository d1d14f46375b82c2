"""Pods in exclusive RDMA namespace mode. Only tests under kernel/ may use them."""

import shlex
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .processes import Process
from .soft_roce import shell
from .waiting import wait_until

KUBEPODS = Path("/sys/fs/cgroup/kubepods.slice")

# Put before an unprivileged command, this leaves it CAP_SYS_PTRACE and no other capability.
WITH_PTRACE = [
    "setpriv", "--securebits=+no_setuid_fixup", "--inh-caps=+sys_ptrace",
    "--ambient-caps=+sys_ptrace",
]


def set_mode(mode):
    """The kernel refuses while there is a second network namespace, even one that is ending."""
    command = ["rdma", "system", "set", "netns", mode]
    wait_until(lambda: subprocess.run(command).returncode == 0, "every namespace to end")


@contextmanager
def exclusive_mode():
    set_mode("exclusive")
    try:
        yield
    finally:
        set_mode("shared")


class Pod:
    """A network namespace, and a cgroup that is named as the kubelet names them."""

    def __init__(self, name):
        self.name = name
        self.uid = str(uuid.uuid4())
        self.cgroup = KUBEPODS / f"kubepods-pod{self.uid.replace('-', '_')}.slice"
        self.container = None
        self._containers = ExitStack()

    def __enter__(self):
        self.cgroup.mkdir(parents=True)
        shell(f"ip netns add {self.name}")
        return self

    def __exit__(self, *_):
        self.end()

    def take(self, device, holder=None):
        """Move an RDMA device here from the host, or from the pod that holds it."""
        command = f"rdma dev set {device} netns {self.name}"
        shell(f"ip netns exec {holder.name} {command}" if holder else command)

    def start(self, script=":", enter=None):
        """Start a container that runs the script and then waits. It has mounts of its own.

        The command that enters the pod mounts the pod's sysfs, unless another is given.
        """
        enter = enter or f"ip netns exec {self.name}"
        inside = shlex.quote(f"{script}\necho ready\nexec sleep infinity")
        self.container = self._containers.enter_context(Process(
            ["sh", "-ec", f"echo $$ >{self.cgroup}/cgroup.procs; exec {enter} sh -ec {inside}"]
        ))
        self.container.wait_for_output("ready")

    def run(self, script):
        """Run commands in the latest container, and return what they print."""
        return shell(f"nsenter -t {self.container.pid} -m -n sh -ec {shlex.quote(script)}")

    def stop(self):
        """End its containers. The namespace stays, with its devices."""
        self._containers.close()

    def end(self):
        self.stop()
        if self.cgroup.exists():
            shell(f"ip netns delete {self.name}")
            events = self.cgroup / "cgroup.events"
            wait_until(lambda: "populated 0" in events.read_text(), "its processes to end")
            self.cgroup.rmdir()
            if not any(KUBEPODS.glob("*.slice")):
                KUBEPODS.rmdir()
