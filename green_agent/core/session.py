"""What a benchmark plays a trial through. Whatever passes through a session is recorded."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import JsonValue

from green_agent.core.chat import ChatMessage
from green_agent.core.settings import Settings
from green_agent.core.trial import AGENT, Call, Fault, File, Step, Trial, Usage

ToolSchema = Mapping[str, Any]
"""A tool's description in OpenAI's function format."""


Selection = Callable[[Sequence[Call]], Collection[int]]
"""The positions of those calls of a message that are to be run."""

_SKIPPED = {"result": "Error: this call was not run. Send one call at a time.", "error": True, "skipped": True}


@dataclass(frozen=True, slots=True)
class Move:
    """What a player wants to say and do, before any tool has run."""

    text: str | None = None
    calls: tuple[Call, ...] = ()
    files: tuple[File, ...] = ()
    raw: str | None = None
    usage: Usage | None = None

    def as_step(self, actor: str, seconds: float, done: Sequence[Call] | None = None) -> Step:
        """`done` are its calls with their results."""
        calls = self.calls if done is None else tuple(done)
        return Step(
            actor=actor, text=self.text, calls=calls, files=self.files, raw=self.raw, seconds=seconds, usage=self.usage
        )


class Player(Protocol):
    async def move(self, heard: Sequence[Step]) -> Move:
        """Answer the steps that reached this player since its last move, its own calls' results included."""


class Participant(Player, Protocol):
    """One conversation with an agent under assessment."""

    @property
    def briefing(self) -> str:
        """The instructions and tools, as they are put to the agent."""


class Tools(Protocol):
    @property
    def schemas(self) -> Sequence[ToolSchema]:
        """What is on offer now. Return the same object for as long as that stays the same."""

    async def execute(self, call: Call) -> Call:
        """Run the call and return it with its result."""


class Model(Protocol):
    async def complete(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema] = ()) -> Move: ...


@dataclass(frozen=True, slots=True)
class Assignment:
    """What a participant is to be told."""

    role: str
    instructions: str
    tools: Tools | None
    several_calls: bool
    """Whether it is invited to put several calls in one message."""


@dataclass(frozen=True, slots=True)
class Seat:
    """A player at the table, with the tools that it may use."""

    actor: str
    player: Player
    tools: Tools | None
    record: Callable[[Step], None]
    runs: Selection | None = None

    async def turn(self, heard: Sequence[Step]) -> Step:
        """Get one move, run its calls in order, and record the step."""
        started = time.perf_counter()
        move = await self.player.move(heard)
        seconds = time.perf_counter() - started
        chosen = self.runs(move.calls) if self.runs and move.calls else range(len(move.calls))
        calls = [
            await self.tools.execute(call) if self.tools and index in chosen else call.model_copy(update=_SKIPPED)
            for index, call in enumerate(move.calls)
        ]
        self.record(step := move.as_step(self.actor, seconds, calls))
        return step


@dataclass(slots=True)
class Session:
    settings: Settings
    connect: Callable[[Assignment], Participant]
    user_model: Model | None = None
    resource: Any = None
    """What `Benchmark.open` yielded for this run."""
    judge_model: Model | None = None
    """For an outside framework whose scorer asks its judge during play."""
    evidence: dict[str, JsonValue] = field(default_factory=dict)
    """Stored as `Trial.evidence`."""
    steps: list[Step] = field(default_factory=list)
    briefings: dict[str, str] = field(default_factory=dict)

    def participant(
        self,
        role: str = AGENT,
        *,
        instructions: str = "",
        tools: Tools | None = None,
        runs: Selection | None = None,
        several_calls: bool = False,
    ) -> Seat:
        """Seat the participant that fills `role`, in a fresh context."""
        participant = self.connect(Assignment(role, instructions, tools, several_calls))
        self.briefings[role] = participant.briefing
        return Seat(role, participant, tools, self.steps.append, runs)

    def seat(self, actor: str, player: Player, tools: Tools | None = None) -> Seat:
        """Seat a player of the benchmark's own, such as a simulated user."""
        return Seat(actor, player, tools, self.steps.append)

    def preset(
        self, actor: str, text: str | None = None, calls: Sequence[Call] = (), files: Sequence[File] = ()
    ) -> Step:
        """Record a message that belongs to the task: a greeting, a question, a history."""
        self.steps.append(Step(actor=actor, text=text, calls=tuple(calls), files=tuple(files), preset=True))
        return self.steps[-1]

    def record(self, ending: str, fault: Fault | None = None, seconds: float = 0.0) -> Trial:
        steps, evidence = tuple(self.steps), self.evidence
        return Trial(
            briefings=self.briefings, steps=steps, ending=ending, evidence=evidence, fault=fault, seconds=seconds
        )
