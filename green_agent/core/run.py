"""A run: its settings, its participants and how it stands."""

from datetime import datetime
from typing import Literal

from green_agent.core.record import Record
from green_agent.core.settings import Settings

Status = Literal["running", "completed", "failed", "cancelled"]


class Entrant(Record):
    """A participant, as it introduced itself."""

    url: str
    name: str
    version: str


class Run(Record):
    run_id: str
    started: datetime
    settings: Settings
    """With the benchmark's defaults filled in."""
    benchmark_version: str
    benchmark_source: str | None = None
    """The file or folder of a benchmark that is not installed."""
    participants: dict[str, Entrant]
    planned_trials: int
    standard_settings: bool
    seed_secret_fingerprint: str | None = None
    warnings: tuple[str, ...] = ()
    status: Status = "running"
    error: str | None = None
    seconds: float = 0.0
