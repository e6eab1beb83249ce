"""A run: its settings, its participants and how it stands."""

from datetime import datetime
from typing import Literal

from green_agent.core.record import Record
from green_agent.core.settings import Settings

Status = Literal["running", "completed", "failed", "cancelled", "interrupted"]
"""A run is `interrupted` when its process ended without a word."""


class Entrant(Record):
    """A participant, as it introduced itself."""

    url: str
    name: str
    version: str


class Spending(Record):
    """All that the evaluator has paid for, with the trials that were cut short or played again."""

    tokens: int = 0
    cost: float = 0.0


class Run(Record):
    run_id: str
    started: datetime
    settings: Settings
    """With the benchmark's defaults filled in."""
    benchmark_version: str
    benchmark_source: str | None = None
    """The file or folder of a benchmark that is not installed."""
    participants: dict[str, Entrant]
    agents: dict[str, str] = {}
    """Each role's URL or bundled agent, for resuming. A URL that may hold a secret is left out."""
    planned_trials: int
    standard_settings: bool
    generated: bool = False
    """Whether the seed decided what the tasks are."""
    seed_secret_fingerprint: str | None = None
    faults_retried: int = 0
    """How many participant faults were played again."""
    regraded_from: str | None = None
    """The run whose trials these are."""
    played_version: str | None = None
    """The benchmark's version when the trials of a regraded run were played."""
    warnings: tuple[str, ...] = ()
    status: Status = "running"
    error: str | None = None
    seconds: float = 0.0
    spent: Spending = Spending()
