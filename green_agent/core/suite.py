"""Several benchmarks as one, with figures for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.changes import Changes
from green_agent.core.grade import Check, Grade
from green_agent.core.session import Model, Session
from green_agent.core.settings import Settings
from green_agent.core.trial import Call, Step, Trial


@dataclass(frozen=True, kw_only=True)
class SuiteTask(Task):
    part: Benchmark[Any]
    inner: Task


class Suite(Benchmark[SuiteTask]):
    """A task's id is `PART/ID`, and its part is the tag `domain`. The parts must agree on their defaults."""

    def __init__(self, name: str, description: str, parts: Sequence[Benchmark[Any]]) -> None:
        self.name, self.description, self.parts = name, description, parts
        self.version = ",".join(dict.fromkeys(part.version for part in parts))
        self.roles = parts[0].roles
        self.splits = tuple(split for split in parts[0].splits if all(split in part.splits for part in parts))
        self.defaults = {key: value for part in parts for key, value in part.defaults.items()}
        self.generated = any(part.generated for part in parts)
        self.data = tuple({data.name: data for part in parts for data in part.data}.values())
        self.ordered_arguments = frozenset(name for part in parts for name in part.ordered_arguments)

    def tasks(self, settings: Settings) -> Sequence[SuiteTask]:
        return [
            SuiteTask(
                id=f"{domain}/{task.id}",
                tags={"domain": domain, **task.tags},
                story=task.story and f"{domain}/{task.story}",
                abstain=task.abstain,
                part=part,
                inner=task,
            )
            for part in self.parts
            for domain in [part.name.rpartition("/")[2]]
            for task in part.tasks(settings)
        ]

    async def play(self, task: SuiteTask, session: Session) -> str:
        return await task.part.play(task.inner, session)

    def grade(self, task: SuiteTask, trial: Trial) -> Grade:
        return task.part.grade(task.inner, trial)

    async def judge(self, task: SuiteTask, trial: Trial, model: Model) -> Sequence[Check]:
        return await task.part.judge(task.inner, trial, model)

    def idle_trial(self, task: SuiteTask) -> Trial | None:
        return task.part.idle_trial(task.inner)

    def reference(self, task: SuiteTask) -> Sequence[Step] | None:
        return task.part.reference(task.inner)

    def shortcuts(self, task: SuiteTask) -> Mapping[str, Sequence[Step]]:
        return task.part.shortcuts(task.inner)

    def changes(self, task: SuiteTask, trial: Trial) -> Changes:
        return task.part.changes(task.inner, trial)

    def is_write(self, task: SuiteTask, call: Call) -> bool:
        return task.part.is_write(task.inner, call)
