"""Playing a trial from a script: the benchmark's real play and grader, with no agent, model or socket."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.chat import ChatMessage
from green_agent.core.session import Assignment, Move, Session, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import USER, Call, Step, Trial

Script = Sequence[Step]
"""Each actor makes its own steps in turn, whatever it is told."""

SMALL_TALK = "I see."


@dataclass
class ScriptedAgent:
    assignment: Assignment
    moves: Callable[["ScriptedAgent"], Move]
    heard: list[Step] = field(default_factory=list)

    @property
    def briefing(self) -> str:
        return self.assignment.instructions

    @property
    def schemas(self) -> Sequence[ToolSchema]:
        return self.assignment.tools.schemas if self.assignment.tools else ()

    @property
    def prompt(self) -> str:
        """All that the agent has been told in words."""
        return "\n".join([self.briefing, *(step.text or "" for step in self.heard)])

    async def move(self, heard: Sequence[Step]) -> Move:
        self.heard += heard
        await asyncio.sleep(0)  # Lets other trials in, so that state shared between them shows.
        return self.moves(self)


Behaviour = Callable[[ScriptedAgent], Move]
"""An agent that decides as it goes."""


@dataclass
class ScriptedUser:
    """Stands in for the user's model. Once it has said everything, it repeats its last words."""

    moves: Iterator[Move]
    last: Move = field(default=Move(text=SMALL_TALK))

    async def complete(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema] = ()) -> Move:
        self.last = next(self.moves, self.last)
        return self.last


@dataclass(frozen=True)
class Rehearsal:
    benchmark: Benchmark[Any]
    settings: Settings
    resource: Any = None

    async def play(self, task: Task, script: Script, behaviour: Behaviour | None = None) -> Trial:
        """With a behaviour, the script gives only the user's part."""
        parts: dict[str, list[Move]] = defaultdict(list)
        for step in script:
            calls = tuple(Call(name=call.name, arguments=call.arguments) for call in step.calls)
            parts[step.actor].append(Move(text=step.text, calls=calls, files=step.files))
        queues = {actor: iter(parts[actor]) for actor in (*self.benchmark.roles, USER)}

        def scripted(agent: ScriptedAgent) -> Move:
            return next(queues[agent.assignment.role], Move(text=SMALL_TALK))

        user = ScriptedUser(queues[USER]) if self.settings.user_llm else None
        session = Session(self.settings, lambda seat: ScriptedAgent(seat, behaviour or scripted), user, self.resource)
        return session.record(await self.benchmark.play(task, session))


def opening(trial: Trial, roles: Sequence[str]) -> str:
    """All that was said before a participant first moved."""
    told = list(trial.briefings.values())
    for step in trial.steps:
        if step.actor in roles and not step.preset:
            break
        told.append(step.text or "")
    return "\n".join(told)


def transcript(trial: Trial) -> str:
    """What happened, without the time that it took."""
    steps = [(s.actor, s.text, [(c.name, c.arguments, c.result) for c in s.calls]) for s in trial.steps]
    return json.dumps([trial.briefings, steps, trial.ending], default=repr)
