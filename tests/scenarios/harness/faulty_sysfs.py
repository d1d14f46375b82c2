"""A sysfs tree behind FUSE, where a read can fail with any errno or block beyond SIGKILL."""

import errno
import os
import signal
import subprocess
import threading
from contextlib import suppress

import pytest

from .sysfs import Sysfs
from .waiting import DEADLINE, wait_until


def import_fusepy():
    try:
        import fusepy
    except (ImportError, OSError) as error:
        pytest.skip(f"no FUSE: {error}")
    return fusepy


class FaultySysfs(Sysfs):
    """Build it like any Sysfs; the exporter sees it through the mount that flag names.

    Files are given by their paths in the tree that was built.
    """

    def __init__(self, path, mount_point):
        super().__init__(path)
        self.flag = f"--path.sysfs={mount_point}"
        self.mount_point = mount_point
        self._reads = []
        self._errors = {}
        self._hangs = {}
        self._steps = {}
        self._blocked = []

    def fail(self, file, error):
        self._errors[str(file.resolve())] = error

    def hang(self, file):
        self._hangs[str(file.resolve())] = threading.Event()

    def climb(self, file, step):
        """Have each read find the file's number higher by this much."""
        self._steps[str(file.resolve())] = step

    def heal(self):
        """End every fault, and let the blocked reads return."""
        hangs, self._hangs, self._errors, self._steps = self._hangs, {}, {}, {}
        for event in hangs.values():
            event.set()

    def reads(self, prefix=None):
        """The files read so far, in order; with a prefix, those at or below that path."""
        prefix = str((prefix or self.path).resolve())
        return [file for file in list(self._reads) if f"{file}/".startswith(f"{prefix}/")]

    @property
    def blocked(self):
        """The file of each read that is blocked now."""
        return list(self._blocked)

    def _read(self, file, size, offset):
        if offset == 0:
            self._reads.append(file)
        event = self._hangs.get(file)
        if event:
            self._blocked.append(file)
            event.wait()
            self._blocked.remove(file)
        if file in self._errors:
            raise OSError(self._errors[file], file)
        if file in self._steps and offset == 0:
            self.write(file, int(self.read(file)) + self._steps[file])
        try:
            with open(file, "rb") as stream:
                return stream.read()[offset:offset + size]
        except FileNotFoundError:
            # What sysfs says of a file that is held open while its device goes.
            raise OSError(errno.ENODEV, file) from None

    def _operations(self, fusepy):
        root, read = str(self.path.resolve()), self._read

        class Operations(fusepy.Operations):
            use_ns = True

            def getattr(self, path, fh=None):
                status = os.lstat(root + path)
                return {
                    "st_mode": status.st_mode,
                    "st_nlink": status.st_nlink,
                    "st_mtime": status.st_mtime_ns,
                    "st_size": 4096,
                }

            def readdir(self, path, fh):
                return [".", "..", *sorted(os.listdir(root + path))]

            def readlink(self, path):
                return os.readlink(root + path)

            def read(self, path, size, offset, fh):
                return read(root + path, size, offset)

        return Operations()

    def _serve(self, fusepy):
        # Raised by a refused mount, which __enter__ notices, and by an unmount in mid-request.
        with suppress(RuntimeError):
            fusepy.FUSE(
                self._operations(fusepy), str(self.mount_point), foreground=True, ro=True,
                allow_other=True, direct_io=True, attr_timeout=0, entry_timeout=0,
            )

    def __enter__(self):
        if os.geteuid() != 0 or not os.access("/dev/fuse", os.R_OK | os.W_OK):
            pytest.skip("no FUSE: it needs root and /dev/fuse")
        fusepy = import_fusepy()
        self.mount_point.mkdir()
        self._thread = threading.Thread(target=self._serve, args=[fusepy], daemon=True)
        self._thread.start()
        wait_until(
            lambda: os.path.ismount(self.mount_point) or not self._thread.is_alive(), "the mount"
        )
        if not self._thread.is_alive():
            pytest.skip("no FUSE: the mount was refused")
        return self

    def __exit__(self, *_):
        self.heal()
        subprocess.run(["umount", "--lazy", self.mount_point], check=True)
        self._thread.join(DEADLINE)
        # On its way out libfuse makes SIGPIPE fatal.
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
