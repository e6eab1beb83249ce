"""From a trial's record to its result. Nothing here needs the participant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import ContextOverflow, EvaluatorFault
from green_agent.core.grade import Check, Grade
from green_agent.core.result import Effort, Result
from green_agent.core.settings import Settings
from green_agent.core.trial import UNKNOWN_USAGE, Step, Trial, Usage
from green_agent.engine.blame import flooded, our_fault, replies_of
from green_agent.models import LanguageModel, Meter

JUDGE_OPTIONS = {"temperature": 0.0}


@dataclass(frozen=True)
class Grader:
    benchmark: Benchmark[Any]
    settings: Settings

    async def again(self, task: Task, trial: Trial, earlier: Result, meter: Meter) -> Result:
        """Grade a stored trial anew. `meter` is the run's, and gets only what is spent now."""
        spent = Meter(meter, earlier.effort.evaluator)
        return await self.result(task, earlier.position, earlier.attempt, trial, spent)

    async def result(self, task: Task, position: int, attempt: int, trial: Trial, meter: Meter) -> Result:
        """`meter` holds what the trial has cost the evaluator so far."""
        fault, grade, floor = trial.fault, None, None
        verdicts: Sequence[Check] = ()
        try:
            floor = self._floor(task)
            grade = self.benchmark.grade(task, trial)
            if not fault and grade.awaits_judge and self.settings.judged:
                verdicts = await self._judge(task, trial, grade, meter)
                grade = grade.with_verdicts(verdicts)
        except Exception as error:
            own_fault = our_fault(error)
            fault = fault or (None if grade and not grade.passed else own_fault)
        return Result(
            task_id=task.id,
            attempt=attempt,
            position=position,
            tags={**task.tags, **(grade.tags if grade else {})},
            story=task.story,
            grade=grade,
            verdicts=tuple(verdicts),
            fault=fault,
            floor=floor,
            effort=_effort(replies_of(self.benchmark.roles, trial.steps), meter.usage),
        )

    async def _judge(self, task: Task, trial: Trial, grade: Grade, meter: Meter) -> Sequence[Check]:
        judge = LanguageModel(str(self.settings.judge_llm), JUDGE_OPTIONS, meter)
        try:
            verdicts = await self.benchmark.judge(task, trial, judge)
        except ContextOverflow as error:
            if not flooded(error, replies_of(self.benchmark.roles, trial.steps), with_calls=True):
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


def _effort(replies: Sequence[Step], evaluator: Usage) -> Effort:
    reported = [step.usage or UNKNOWN_USAGE for step in replies]
    return Effort(
        turns=len(replies),
        tool_calls=sum(len(step.calls) for step in replies),
        reply_seconds=sum(step.seconds for step in replies),
        participant=sum(reported, Usage()),
        evaluator=evaluator,
    )
