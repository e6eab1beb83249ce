"""Several benchmarks as one, with figures for each."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.calls import CallKey
from green_agent.core.changes import Changes
from green_agent.core.grade import Check, Grade
from green_agent.core.judge import Judge
from green_agent.core.session import Session
from green_agent.core.settings import Settings
from green_agent.core.trial import Call, Step, Trial


@dataclass(frozen=True, kw_only=True)
class SuiteTask(Task):
    part: Benchmark[Any]
    inner: Task


class Suite(Benchmark[SuiteTask]):
    """A task's part is the tag `domain`. The parts must agree on their defaults.

    Ids and stories become `PART/ID`, unless the parts share one name space.
    """

    def __init__(
        self, name: str, description: str, parts: Sequence[Benchmark[Any]], *, shared_ids: bool = False
    ) -> None:
        self.name, self.description, self.parts, self._shared_ids = name, description, parts, shared_ids
        self.version = ",".join(dict.fromkeys(part.version for part in parts))
        self.roles = parts[0].roles
        self.splits = tuple(split for split in parts[0].splits if all(split in part.splits for part in parts))
        self.defaults = {key: value for part in parts for key, value in part.defaults.items()}
        self.generated = any(part.generated for part in parts)
        self.data = tuple({data.name: data for part in parts for data in part.data}.values())
        self.ordered_arguments = frozenset(name for part in parts for name in part.ordered_arguments)
        self.free_arguments = frozenset(name for part in parts for name in part.free_arguments)

    @asynccontextmanager
    async def open(self, settings: Settings) -> AsyncIterator[dict[str, Any]]:
        async with AsyncExitStack() as stack:
            yield {part.name: await stack.enter_async_context(part.open(settings)) for part in self.parts}

    def tasks(self, settings: Settings) -> Sequence[SuiteTask]:
        return [
            SuiteTask(
                id=prefix + task.id,
                tags={"domain": domain, **task.tags},
                story=task.story and prefix + task.story,
                section=task.section,
                abstain=task.abstain,
                part=part,
                inner=task,
            )
            for part in self.parts
            for domain in [part.name.rpartition("/")[2]]
            for prefix in ["" if self._shared_ids else f"{domain}/"]
            for task in part.tasks(settings)
        ]

    async def play(self, task: SuiteTask, session: Session) -> str:
        session.resource = session.resource and session.resource[task.part.name]
        return await task.part.play(task.inner, session)

    def grade(self, task: SuiteTask, trial: Trial) -> Grade:
        return task.part.grade(task.inner, trial)

    async def judge(self, task: SuiteTask, trial: Trial, judge: Judge) -> Sequence[Check]:
        return await task.part.judge(task.inner, trial, judge)

    def idle_trial(self, task: SuiteTask) -> Trial | None:
        return task.part.idle_trial(task.inner)

    def reference(self, task: SuiteTask) -> Sequence[Step] | None:
        return task.part.reference(task.inner)

    def call_key(self, task: SuiteTask) -> CallKey | None:
        return task.part.call_key(task.inner)

    def variations(self, task: SuiteTask) -> Mapping[str, Sequence[Step]]:
        return task.part.variations(task.inner)

    def excused(self, task: SuiteTask) -> Collection[str]:
        return task.part.excused(task.inner)

    def shortcuts(self, task: SuiteTask) -> Mapping[str, Sequence[Step]]:
        return task.part.shortcuts(task.inner)

    def changes(self, task: SuiteTask, trial: Trial) -> Changes:
        return task.part.changes(task.inner, trial)

    def is_write(self, task: SuiteTask, call: Call) -> bool:
        return task.part.is_write(task.inner, call)
