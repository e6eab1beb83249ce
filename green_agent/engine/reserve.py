"""Disk space that a run sets aside, so that the trials in flight can still be stored when the disk fills up."""

import contextlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

RESERVE_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Reserve:
    path: Path

    def fill(self) -> None:
        """As far as that is possible: a run can do without. This blocks."""
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.free()
            size = min(RESERVE_BYTES, shutil.disk_usage(self.path.parent).free // 4)
            with self.path.open("wb") as file:
                if sys.platform == "linux":
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.write(bytes(size))

    def free(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()
