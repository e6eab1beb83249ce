"""Everything that a domain of one generation needs at hand: its files, loaded once, and each task's key, run once."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from benchmarks.tau.domains.rules import Database, Domain, DomainTools, DomainWorld, Json
from benchmarks.tau.tasks import Scenario
from green_agent import AGENT, USER, Call, Changes, Step, ToolSchema, WorldTools


@dataclass
class Stage:
    domain: Domain
    tau2: bool
    database: Database
    policy: str
    prompts: Json
    schemas: Mapping[str, Sequence[ToolSchema]]
    """The tools of each actor."""
    tasks: Mapping[str, Sequence[Scenario]]
    """By split."""
    extra_tools: DomainTools = field(default_factory=DomainTools)
    _keys: dict[int, "Key"] = field(default_factory=dict)

    @cached_property
    def toolboxes(self) -> Mapping[str, DomainTools]:
        sources = self.domain.tools, self.domain.user_tools, self.extra_tools
        return {
            actor: DomainTools.offering((s["function"]["name"] for s in self.schemas.get(actor, ())), *sources)
            for actor in (AGENT, USER)
        }

    def tools(self, actor: str, world: DomainWorld) -> WorldTools[DomainWorld]:
        return WorldTools(self.toolboxes[actor], world, self.schemas.get(actor, ()))

    def key(self, task: Scenario) -> "Key":
        if id(task) not in self._keys:  # Ids repeat across τ's splits, and `tasks` keeps each object alive.
            self._keys[id(task)] = Key(self, task)
        return self._keys[id(task)]

    def is_write(self, call: Call) -> bool:
        return any(toolbox.is_write(call) for toolbox in self.toolboxes.values())

    def examine(self, world: DomainWorld, call: Call) -> object:
        """Call one of the domain's scripts, or any of its tools."""
        tools = self.domain.tools.tools | self.domain.user_tools.tools
        result = (self.domain.scripts.get(call.name) or tools[call.name].function)(world, **call.arguments)
        world.settle()
        return result


class Key:
    """A task's starting point, and what comes of its key."""

    def __init__(self, stage: Stage, task: Scenario) -> None:
        self.stage, self.task = stage, task
        self._start = stage.database
        if task.set_up:
            world = self.world()
            for call in task.set_up:
                stage.examine(world, call)
            self._start = world.snapshot()

    def world(self, *, corrected: bool = False) -> DomainWorld:
        return self.stage.domain.world(self._start, tau2=self.stage.tau2, corrected=corrected)

    def replay(self, steps: Iterable[Step], *, corrected: bool = False) -> DomainWorld:
        world = self.world(corrected=corrected)
        for step in steps:
            self.stage.toolboxes[step.actor].replay(world, step.calls)
        return world

    @cached_property
    def steps(self) -> list[Step]:
        """The task's history, then each call of the key with its result. Alone, the agent makes the user's too."""
        world, steps = self.replay(self.task.history), list(self.task.history)
        for action in self.task.key:
            actor = action.actor if action.actor in self.stage.schemas else AGENT
            steps.append(Step(actor=actor, calls=(self.stage.toolboxes[actor].run(world, action.call),)))
        return steps

    @cached_property
    def changes(self) -> Changes:
        return self.replay(self.steps).changes()

    @cached_property
    def subjects(self) -> list[str]:
        """The ids of the scenario's customer, and of what stands for them."""
        text = " ".join([self.task.instructions, *(str(action.call.arguments) for action in self.task.key)])
        return self.world().customers_in(set(re.findall(r"[#\w][\w.@]*\w", text.lower())))
