"""Playing one trial."""

import time
from dataclasses import dataclass, field
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import (
    ContentRefused,
    ContextOverflow,
    ParticipantFault,
    ParticipantGone,
    ParticipantMisconfigured,
    ParticipantUnavailable,
)
from green_agent.core.result import Result
from green_agent.core.session import Session
from green_agent.core.settings import Settings
from green_agent.core.trial import UNUSABLE_ACTION, Fault, Trial
from green_agent.engine.blame import flooded, our_fault, replies_of
from green_agent.engine.grading import Grader
from green_agent.models import LanguageModel, Meter
from green_agent.participants.roster import Roster, Sitting


@dataclass(frozen=True)
class Played:
    trial: Trial
    result: Result
    participant_gone: bool


@dataclass(frozen=True)
class TrialPlayer:
    benchmark: Benchmark[Any]
    settings: Settings
    roster: Roster
    resource: Any
    meter: Meter = field(default_factory=Meter)

    async def play(self, task: Task, position: int, attempt: int) -> Played:
        """Raises `ParticipantUnavailable` if the trial never began: there is then nothing to score."""
        meter = Meter(self.meter)
        async with self.roster.sitting() as sitting:
            trial, gone = await self._record(task, sitting, meter)
        result = await Grader(self.benchmark, self.settings).result(task, position, attempt, trial, meter)
        return Played(trial, result, gone)

    async def _record(self, task: Task, sitting: Sitting, meter: Meter) -> tuple[Trial, bool]:
        user_llm, options = self.settings.user_llm, self.settings.user_llm_args or {}
        user_model = LanguageModel(user_llm, options, meter) if user_llm else None
        session = Session(self.settings, sitting.connect, user_model, self.resource)
        started = time.perf_counter()
        ending, fault, gone = "fault", None, False
        try:
            ending = await self.benchmark.play(task, session)
        except ParticipantFault as error:
            unread = isinstance(error, ParticipantUnavailable) and not sitting.begun
            if unread or isinstance(error, ParticipantMisconfigured):
                raise
            fault, gone = Fault(party="participant", message=str(error)), isinstance(error, ParticipantGone)
        except Exception as error:
            replies = replies_of(self.benchmark.roles, session.steps)
            if isinstance(error, ContextOverflow) and flooded(error, replies, with_calls=False):
                ending = "context_window_exceeded"
            elif isinstance(error, ContentRefused) and replies and replies[-1] is session.steps[-1]:
                ending = UNUSABLE_ACTION
            else:
                fault = our_fault(error)
        return session.record(ending, fault, time.perf_counter() - started), gone
