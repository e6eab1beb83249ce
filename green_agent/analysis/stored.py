"""A run as it stands in the store, without its transcripts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from green_agent.analysis.row import Row, result_row
from green_agent.core.outline import Outline
from green_agent.core.run import Run
from green_agent.engine.store import Store


@dataclass(frozen=True)
class StoredRun:
    run: Run
    results: Sequence[Outline]
    row: Row

    @classmethod
    async def of(cls, run: Run, results: Sequence[Outline]) -> Self:
        return cls(run, results, await asyncio.to_thread(result_row, run, results))

    @classmethod
    async def read(cls, store: Store, run_id: str) -> Self:
        return await cls.of(await store.run(run_id), await store.outlines(run_id))

    @property
    def name(self) -> str:
        return " + ".join(entrant.name for entrant in self.run.participants.values())

    @property
    def rewards(self) -> dict[str, float]:
        return dict(self.row["task_rewards"])


def unfinished(run: Run, trials: int) -> str | None:
    """In words, for a run that has only so many trials stored."""
    if run.status == "completed":
        return None
    status = {"running": "is still running", "failed": "failed"}.get(run.status, f"was {run.status}")
    return f"Run {run.run_id} {status}, with {trials:,} of {run.planned_trials:,} trials stored."
