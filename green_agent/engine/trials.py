"""Playing and grading one trial."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import (
    ContentRefused,
    ContextOverflow,
    EvaluatorFault,
    ParticipantFault,
    ParticipantGone,
    ParticipantMisconfigured,
    ParticipantUnavailable,
    one_line,
)
from green_agent.core.grade import Check, Grade
from green_agent.core.run import Effort, Result
from green_agent.core.session import Participant, Session, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import UNKNOWN_USAGE, UNUSABLE_ACTION, Fault, Step, Trial, Usage
from green_agent.models import LanguageModel, Meter
from green_agent.participants.card import Endpoint
from green_agent.participants.conversation import Conversation
from green_agent.participants.prompt import Briefings
from green_agent.participants.remote import RemoteParticipant

logger = logging.getLogger(__name__)

JUDGE_OPTIONS = {"temperature": 0.0}


@dataclass(frozen=True)
class Played:
    trial: Trial
    result: Result
    participant_gone: bool


@dataclass(frozen=True)
class TrialPlayer:
    benchmark: Benchmark[Any]
    settings: Settings
    client: httpx.AsyncClient
    endpoints: Mapping[str, Endpoint]
    meter: Meter = field(default_factory=Meter)
    _briefings: Briefings = field(default_factory=Briefings)

    async def play(self, task: Task, position: int, attempt: int) -> Played:
        """Raises `ParticipantUnavailable` if the trial never began: there is then nothing to score."""
        meter = Meter(self.meter)
        trial, gone = await self._record(task, meter)
        fault, grade, floor = trial.fault, None, None
        verdicts: Sequence[Check] = ()
        try:
            floor = self._floor(task)
            grade = self.benchmark.grade(task, trial)
            if not fault and grade.awaits_judge and self.settings.judged:
                verdicts = await self._judge(task, trial, grade, meter)
                grade = grade.with_verdicts(verdicts)
        except Exception as error:
            own_fault = _our_fault(error)
            fault = fault or (None if grade and not grade.passed else own_fault)
        result = Result(
            task_id=task.id,
            attempt=attempt,
            position=position,
            tags={**task.tags, **(grade.tags if grade else {})},
            story=task.story,
            grade=grade,
            verdicts=tuple(verdicts),
            fault=fault,
            floor=floor,
            effort=_effort(self._replies(trial.steps), meter.usage),
        )
        return Played(trial, result, gone)

    async def _record(self, task: Task, meter: Meter) -> tuple[Trial, bool]:
        conversations: list[Conversation] = []

        def connect(role: str, instructions: str, tools: Sequence[ToolSchema]) -> Participant:
            conversations.append(Conversation(self.client, self.endpoints[role], self.settings.turn_timeout))
            briefing = self._briefings.write(instructions, tools)
            return RemoteParticipant(conversations[-1], briefing, has_tools=bool(tools))

        user_llm, options = self.settings.user_llm, self.settings.user_llm_args or {}
        session = Session(self.settings, connect, LanguageModel(user_llm, options, meter) if user_llm else None)
        started = time.perf_counter()
        ending, fault, gone = "fault", None, False
        try:
            ending = await self.benchmark.play(task, session)
        except ParticipantFault as error:
            unread = isinstance(error, ParticipantUnavailable) and not any(c.begun for c in conversations)
            if unread or isinstance(error, ParticipantMisconfigured):
                raise
            fault, gone = Fault(party="participant", message=str(error)), isinstance(error, ParticipantGone)
        except Exception as error:
            replies = self._replies(session.steps)
            if isinstance(error, ContextOverflow) and _flooded(error, replies, with_calls=False):
                ending = "context_window_exceeded"
            elif isinstance(error, ContentRefused) and replies and replies[-1] is session.steps[-1]:
                ending = UNUSABLE_ACTION
            else:
                fault = _our_fault(error)
        seconds = time.perf_counter() - started
        steps = tuple(session.steps)
        return Trial(briefings=session.briefings, steps=steps, ending=ending, fault=fault, seconds=seconds), gone

    async def _judge(self, task: Task, trial: Trial, grade: Grade, meter: Meter) -> Sequence[Check]:
        judge = LanguageModel(str(self.settings.judge_llm), JUDGE_OPTIONS, meter)
        try:
            verdicts = await self.benchmark.judge(task, trial, judge)
        except ContextOverflow as error:
            if not _flooded(error, self._replies(trial.steps), with_calls=True):
                raise
            failure = {"passed": False, "evidence": str(error), "cause": "limit"}
            return [check.model_copy(update=failure) for check in grade.checks if check.passed is None]
        if grade.with_verdicts(verdicts).awaits_judge:
            raise EvaluatorFault("The judge left a check undecided.")
        return verdicts

    def _floor(self, task: Task) -> bool | None:
        """A judge is not paid to read silence: what it would have to confirm counts as not done."""
        if not (idle := self.benchmark.idle_trial(task)):
            return None
        grade = self.benchmark.grade(task, idle)
        return grade.passed and not (self.settings.judged and grade.awaits_judge)

    def _replies(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if step.actor in self.endpoints and not step.preset]


def _flooded(overflow: ContextOverflow, replies: Sequence[Step], *, with_calls: bool) -> bool:
    """Whether half of the prompt was the participant's own doing: its speech, and what it fetched more than once."""
    own = sum(len(step.text or "") for step in replies if with_calls or not step.calls)
    if with_calls:
        results = [call.result or "" for step in replies for call in step.calls]
        errors = {call.result or "" for step in replies for call in step.calls if call.error}
        own += sum(map(len, results)) - sum(map(len, set(results) - errors))
    return 2 * own >= overflow.characters


def _effort(replies: Sequence[Step], evaluator: Usage) -> Effort:
    reported = [step.usage or UNKNOWN_USAGE for step in replies]
    return Effort(
        turns=len(replies),
        tool_calls=sum(len(step.calls) for step in replies),
        reply_seconds=sum(step.seconds for step in replies),
        participant=sum(reported, Usage()),
        evaluator=evaluator,
    )


def _our_fault(error: Exception) -> Fault:
    if isinstance(error, EvaluatorFault):
        return Fault(party="evaluator", message=str(error))
    logger.error("The benchmark's code failed", exc_info=error)
    # The exception's own text may quote the answer key, and this message reaches the caller.
    return Fault(party="evaluator", message=f"The benchmark's code raised {one_line(type(error).__name__)}.")
