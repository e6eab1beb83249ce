"""A whole stateful benchmark from its parts: a world, tools, and requests with their solutions."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.changes import Changes, normalised
from green_agent.core.grade import Check, Grade
from green_agent.core.session import Session, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import AGENT, Call, Step, Trial
from green_agent.grading.ending import ending_check
from green_agent.grading.state import StateComparison
from green_agent.simulation.script import FINISHED, Script
from green_agent.simulation.tools import Toolbox, WorldTools
from green_agent.simulation.world import World

WorldT = TypeVar("WorldT", bound=World)

REMINDER = "I have nothing to add. Please go ahead as far as you may, and call `finish` when you are done."


@dataclass(frozen=True, kw_only=True)
class Errand(Task):
    request: str
    """What the user says."""
    solution: Sequence[Call]
    """Calls that do it right. Where the request must be refused, the read that shows why."""


def finish(world: World) -> str:
    """End the conversation, once the request is carried out or has to be refused."""
    return FINISHED


class Errands(Benchmark[Errand], Generic[WorldT]):
    """A trial passes if the agent leaves the world as the solution does, and calls `finish`."""

    defaults = {"max_steps": 30}

    def __init__(
        self,
        *,
        name: str,
        version: str,
        description: str,
        policy: str,
        world: Callable[[], WorldT],
        tools: Toolbox[WorldT],
        errands: Sequence[Errand],
    ) -> None:
        if repeated := [task_id for task_id, count in Counter(e.id for e in errands).items() if count > 1]:
            raise ValueError(f"Two errands have the id {repeated[0]!r}.")
        self.name, self.version, self.description = name, version, description
        self._world, self._errands, self._tools = world, errands, Toolbox(tools)
        self._tools.reads(finish)
        self._script = Script(instructions=policy, reminder=REMINDER)

    def tasks(self, settings: Settings) -> Sequence[Errand]:
        return self._errands

    async def play(self, task: Errand, session: Session) -> str:
        tools = WorldTools(self._tools, self._world(), self._tools.schemas)
        return await self._script.play(session, [task.request], tools)

    def grade(self, task: Errand, trial: Trial) -> Grade:
        world = self._world()
        key = [self._tools.run(world, call) for call in task.solution]
        state = StateComparison(self._comparable(world.changes()), self._comparable(self.changes(task, trial)))
        checks = [ending_check(trial, "finished"), state.check("state")]
        if not state.wanted and not task.abstain:
            checks.append(_look_up(key, trial.calls()))
        return Grade(checks=tuple(checks), credit=state.credit(), key_defect=self._defect(task, key))

    def idle_trial(self, task: Errand) -> Trial:
        return Trial(ending="never_finished")

    def tool_schemas(self, task: Errand) -> Sequence[ToolSchema]:
        return self._tools.schemas

    def reference(self, task: Errand) -> Sequence[Step]:
        return [Step(actor=AGENT, calls=(call,)) for call in (*task.solution, Call(name="finish"))]

    def shortcuts(self, task: Errand) -> Mapping[str, Sequence[Step]]:
        return {} if task.abstain else {"finish at once": self.reference(task)[-1:]}

    def changes(self, task: Errand, trial: Trial) -> Changes:
        return self._tools.replay(self._world(), trial.calls()).changes()

    def is_write(self, task: Errand, call: Call) -> bool:
        return self._tools.is_write(call)

    def _defect(self, task: Errand, key: Sequence[Call]) -> str | None:
        """A read may fail on purpose: that a record is missing can be the reason to refuse."""
        for call in key:
            if call.error and (self._tools.is_write(call) or call.name not in self._tools.tools):
                return f"its {call.name} fails with {call.result!r}"
        return None if key or task.abstain else "its solution is empty"

    def _comparable(self, changes: Changes) -> Changes:
        return {at: normalised({at[-1]: new}, self.ordered_arguments)[at[-1]] for at, new in changes.items()}


def _look_up(key: Sequence[Call], made: Iterable[Call]) -> Check:
    """Otherwise an agent that never does anything would pass every refusal."""
    seen = any((call.name, call.result) == (last.name, last.result) for call in made for last in key[-1:])
    evidence = "the right outcome is no change, which counts only after the read that shows why"
    return Check(name="looks first", passed=seen, evidence=evidence, cause="policy")
