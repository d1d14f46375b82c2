"""Loading the modules of rigs/modules. Only tests under kernel/ may do it."""

import os
import shlex
from contextlib import contextmanager
from pathlib import Path

from .soft_roce import shell
from .virtual_machine import GUEST_MODULES

DEBUGFS = Path("/sys/kernel/debug")


@contextmanager
def loaded(name):
    shell(shlex.join(["insmod", f"{os.environ[GUEST_MODULES]}/{name}.ko"]))
    try:
        yield
    finally:
        shell(f"rmmod {name}")
