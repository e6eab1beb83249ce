"""What a benchmark is: it lists tasks, plays one, and grades the record."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from green_agent.core.calls import CallKey
from green_agent.core.changes import Changes
from green_agent.core.grade import Check, Grade
from green_agent.core.judge import Judge
from green_agent.core.result import Section
from green_agent.core.session import Session, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import AGENT, Call, Step, Trial


@dataclass(frozen=True, kw_only=True)
class Task:
    """One problem. A benchmark's subclass adds the problem itself and its key."""

    id: str
    tags: Mapping[str, str] = field(default_factory=dict)
    """What results are grouped by, such as a family or a level."""
    story: str | None = None
    """Variants of one story share this name, and count as one task in the interval."""
    section: Section | None = None
    abstain: bool = False
    """Whether doing nothing is the right answer, so that an audit does not hold its passing against the grader."""


class Data(Protocol):
    """Files that a benchmark needs and that are not part of the package."""

    @property
    def name(self) -> str: ...

    def altered(self) -> Sequence[str]:
        """The files that differ from the pinned ones."""

    def fetch(self) -> object: ...


TaskT = TypeVar("TaskT", bound=Task)


class Benchmark(ABC, Generic[TaskT]):
    name: str
    version: str
    """Changes whenever scores would."""
    description: str
    roles: tuple[str, ...] = (AGENT,)
    splits: tuple[str, ...] = ("test",)
    """The first is the default."""
    defaults: Mapping[str, Any] = {}
    """The settings of a standard run: `max_steps`, `user_llm`, `user_llm_args`, `judge_llm`."""
    generated: bool = False
    """Whether the seed decides what the tasks are."""
    data: Sequence[Data] = ()
    ordered_arguments: frozenset[str] = frozenset()
    """The list arguments whose order means something. An audit reverses all others, and expects a pass."""
    free_arguments: frozenset[str] = frozenset()
    """The arguments whose value is the agent's own choice, such as a title. An audit does not count them as damage."""
    parts: "Sequence[Benchmark[Any]]" = ()
    """The benchmarks that this one is made of. They can be run by their own names."""
    outside_scorer: str | None = None
    """The framework that scores a trial as it is played, where `grade` only reads its verdict from the evidence."""
    source: str | None = None
    """What the operator named, for a benchmark that is not installed. It is set on opening."""

    def open(self, settings: Settings) -> AbstractAsyncContextManager[Any]:
        """What a run's trials share, such as a browser. Raise `BadRequest` if something has to be installed first."""
        return nullcontext()

    @abstractmethod
    def tasks(self, settings: Settings) -> Sequence[TaskT]:
        """Every task of `settings.split`; the engine picks among them. Runs in a thread, so it may block."""

    @abstractmethod
    async def play(self, task: TaskT, session: Session) -> str:
        """Play one trial and say how it ended."""

    @abstractmethod
    def grade(self, task: TaskT, trial: Trial) -> Grade:
        """Grade the record alone. Checks that need a judge are returned undecided."""

    async def judge(self, task: TaskT, trial: Trial, judge: Judge) -> Sequence[Check]:
        """Decide the checks that `grade` left undecided, under the same names."""
        return ()

    def idle_trial(self, task: TaskT) -> Trial | None:
        """The record of an agent that does nothing, or None where its grade cannot be known."""
        return None

    def call_key(self, task: TaskT) -> CallKey | None:
        """What the call-level figures are measured against. It is asked for after every trial, so keep it cheap."""
        steps = [step for step in self.reference(task) or () if step.actor in self.roles and not step.preset]
        calls = [call for step in steps for call in step.calls]
        return CallKey(calls, self.tool_schemas(task)) if calls else None

    def tool_schemas(self, task: TaskT) -> Sequence[ToolSchema] | None:
        """The participants' tools, by which invented functions and invalid arguments are told."""
        return None

    # The rest serves `audit`, which reports as not measured whatever a benchmark leaves out.

    def reference(self, task: TaskT) -> Sequence[Step] | None:
        """A dialogue that solves the task: each role's steps, and the user's where a model would play it."""
        return None

    def variations(self, task: TaskT) -> Mapping[str, Sequence[Step]]:
        """Other dialogues that solve the task, by name. All should pass."""
        return {}

    def labelled_trials(self, task: TaskT) -> Sequence[tuple[Trial, bool]]:
        """Records of this task, each with whether it should pass, on which a judge is measured."""
        return ()

    def excused(self, task: TaskT) -> Collection[str]:
        """The probes that the task's own rules contradict, such as "2.0 for 2" where types are what is tested."""
        return ()

    def shortcuts(self, task: TaskT) -> Mapping[str, Sequence[Step]]:
        """Dialogues of trivial agents that are particular to this benchmark, by name. None should pass."""
        return {}

    def changes(self, task: TaskT, trial: Trial) -> Changes:
        """All that a trial changed, whether or not the grade looks at it."""
        return {}

    def is_write(self, task: TaskT, call: Call) -> bool:
        return False
