"""Which runs are being played now. A claim is a file lock, so it ends with its process, however that ends."""

import asyncio
import contextlib
import fcntl
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from green_agent.core.errors import BadRequest, RunFailed

TRIES = 10
PAUSE_SECONDS = 0.03


@dataclass(frozen=True)
class Claims:
    folder: Path

    @contextlib.asynccontextmanager
    async def claim(self, run_id: str) -> AsyncIterator[None]:
        with self._create(run_id) as file:
            for _ in range(TRIES):  # `is_claimed` holds the lock too, for an instant.
                if _lock(file, fcntl.LOCK_EX):
                    break
                await asyncio.sleep(PAUSE_SECONDS)
            else:
                raise BadRequest(f"Run {run_id} is already running.")
            yield

    def is_claimed(self, run_id: str) -> bool:
        with contextlib.suppress(FileNotFoundError), (self.folder / run_id).open("rb") as file:
            return not _lock(file, fcntl.LOCK_SH)
        return False

    def forget(self, run_id: str) -> None:
        (self.folder / run_id).unlink(missing_ok=True)

    def _create(self, run_id: str) -> IO[bytes]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            return (self.folder / run_id).open("ab")
        except OSError as error:
            raise RunFailed(f"Cannot use the store at {self.folder.parent}: {error.strerror}.") from None


def _lock(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
