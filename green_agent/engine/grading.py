"""From a trial's record to its result. Nothing here needs the participant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import ContextOverflow
from green_agent.core.grade import Grade
from green_agent.core.judge import Judge, ask_all
from green_agent.core.result import Effort, Result
from green_agent.core.settings import Settings
from green_agent.core.trial import UNKNOWN_USAGE, Step, Trial, Usage
from green_agent.engine.blame import flooded, our_fault, replies_of
from green_agent.grading.calls import count_calls
from green_agent.grading.origins import with_origins
from green_agent.grading.panel import settle
from green_agent.models import LanguageModel, Meter

JUDGE_OPTIONS = {"temperature": 0.0}


@dataclass(frozen=True)
class Grader:
    benchmark: Benchmark[Any]
    settings: Settings

    async def again(self, task: Task, trial: Trial, earlier: Result, meter: Meter) -> Result:
        """Grade a stored trial anew. `meter` is the run's, and gets only what is spent now."""
        spent = Meter(meter, earlier.effort.evaluator)
        return await self.result(task, earlier.position, earlier.attempt, trial, spent, earlier.verdicts)

    async def result(
        self, task: Task, position: int, attempt: int, trial: Trial, meter: Meter, known: Mapping[str, str] = {}
    ) -> Result:
        """`meter` holds what the trial has cost the evaluator so far, and `known` the verdicts that it has had."""
        benchmark, verdicts = self.benchmark, dict(known)
        fault, grade, floor = trial.fault, None, None
        try:
            floor = self._floor(task)
            grade = with_origins(benchmark, task, trial, benchmark.grade(task, trial))
            if not fault and grade.awaits_judge and self.settings.judged:
                grade = await self.judged(task, trial, grade, meter, verdicts)
        except Exception as error:
            own_fault = our_fault(error)
            fault = fault or (None if grade and not grade.passed else own_fault)
        return Result(
            task_id=task.id,
            attempt=attempt,
            position=position,
            tags={**task.tags, **(grade.tags if grade else {})},
            story=task.story,
            section=task.section,
            grade=grade,
            verdicts=verdicts,
            fault=fault,
            floor=floor,
            effort=_effort(replies_of(benchmark.roles, trial.steps), meter.usage),
            calls=count_calls(benchmark, task, trial),
        )

    async def judged(self, task: Task, trial: Trial, grade: Grade, meter: Meter, verdicts: dict[str, str]) -> Grade:
        panel = seat_panel(self.settings, meter, verdicts)
        try:
            return settle(grade, panel, await ask_all(self.benchmark.judge(task, trial, judge) for judge in panel))
        except ContextOverflow as error:
            if not flooded(error, replies_of(self.benchmark.roles, trial.steps), with_calls=True):
                raise
            failure = {"passed": False, "evidence": str(error), "cause": "limit"}
            return grade.with_verdicts([c.model_copy(update=failure) for c in grade.checks if c.passed is None])

    def _floor(self, task: Task) -> bool | None:
        """A judge is not paid to read silence: what it would have to confirm counts as not done."""
        if not (idle := self.benchmark.idle_trial(task)):
            return None
        grade = self.benchmark.grade(task, idle)
        return grade.passed and not (self.settings.judged and grade.awaits_judge)


def seat_panel(settings: Settings, meter: Meter, verdicts: dict[str, str]) -> list[Judge]:
    """One seat for each judge and repeat."""
    return [
        Judge(name, LanguageModel(name, JUDGE_OPTIONS, meter), repeat, verdicts)
        for name in settings.judges
        for repeat in range(settings.judge_repeats)
    ]


def _effort(replies: Sequence[Step], evaluator: Usage) -> Effort:
    reported = [step.usage or UNKNOWN_USAGE for step in replies]
    return Effort(
        turns=len(replies),
        tool_calls=sum(len(step.calls) for step in replies),
        reply_seconds=sum(step.seconds for step in replies),
        participant=sum(reported, Usage()),
        evaluator=evaluator,
    )
