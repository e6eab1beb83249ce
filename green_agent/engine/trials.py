"""Playing one trial."""

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import (
    BadRequest,
    ContentRefused,
    ContextOverflow,
    ParticipantFault,
    ParticipantGone,
    ParticipantMisconfigured,
    ParticipantUnavailable,
    RunFailed,
)
from green_agent.core.record import Record
from green_agent.core.result import Result
from green_agent.core.session import Session
from green_agent.core.settings import Settings
from green_agent.core.trial import UNUSABLE_ACTION, Fault, Trial
from green_agent.engine.blame import flooded, our_fault, replies_of
from green_agent.engine.grading import Grader, seat_panel
from green_agent.engine.plan import Plan
from green_agent.models import LanguageModel, Meter
from green_agent.participants.roster import Roster, Sitting


class Played(Record):
    trial: Trial
    result: Result
    participant_gone: bool = False


Play = Callable[[Task, int, int, Meter], Awaitable[Played]]
"""From a task, its position, the attempt and the run's meter. A `GreenAgentError` stops the run, and scores nothing."""


@contextlib.asynccontextmanager
async def playing_here(plan: Plan, roster: Roster) -> AsyncIterator[Play]:
    async with plan.benchmark.open(plan.settings) as resource:
        yield TrialPlayer(plan.benchmark, plan.settings, roster, resource).play


@dataclass(frozen=True)
class TrialPlayer:
    benchmark: Benchmark[Any]
    settings: Settings
    roster: Roster
    resource: Any

    async def play(self, task: Task, position: int, attempt: int, run_meter: Meter) -> Played:
        meter = Meter(run_meter)
        async with self.roster.sitting() as sitting:
            trial, gone = await self._record(task, sitting, meter)
        result = await Grader(self.benchmark, self.settings).result(task, position, attempt, trial, meter)
        return Played(trial=trial, result=result, participant_gone=gone)

    async def _record(self, task: Task, sitting: Sitting, meter: Meter) -> tuple[Trial, bool]:
        user_llm, options = self.settings.user_llm, self.settings.user_llm_args or {}
        user_model = LanguageModel(user_llm, options, meter) if user_llm else None
        judge_model = next((judge.model for judge in seat_panel(self.settings, meter, {})), None)
        session = Session(self.settings, sitting.connect, user_model, self.resource, judge_model)
        started = time.perf_counter()
        ending, fault, gone = "fault", None, False
        try:
            ending = await self.benchmark.play(task, session)
        except BadRequest:
            raise
        except ParticipantMisconfigured as error:
            raise RunFailed(f"The participant cannot be used: {error}") from None
        except ParticipantFault as error:
            if isinstance(error, ParticipantUnavailable) and not sitting.begun:
                raise RunFailed(f"The participant is gone: {error}") from None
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
