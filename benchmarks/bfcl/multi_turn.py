"""The categories in which calls act on simulated services, over several turns.

Play stores what the services showed after each turn, for the agent and for the key, so grading needs no service.
"""

import contextlib
import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from benchmarks.bfcl.category import Category, Json
from benchmarks.bfcl.service_host import FAILURE
from benchmarks.bfcl.services import STOPPED, Services, guest
from benchmarks.bfcl.stories import Story, StoryTask, story_of
from benchmarks.guests.host import Host
from green_agent import (
    AGENT,
    USER,
    Call,
    Changes,
    Check,
    Grade,
    Section,
    Session,
    Settings,
    StateComparison,
    Step,
    ToolSchema,
    Trial,
    ending_check,
)

INSTRUCTIONS = """\
Carry out the user's requests with the functions below. You may make several calls at once, and go on calling until a \
request is done. Then answer in words, which ends your turn. If no function fits, or a request lacks something that a \
function needs, call none and say so."""
MOST_STOPPED = 3
MOST_SINGLE_CALLS = 15
DONE = Step(actor=AGENT, text="That is all for now.")


@dataclass
class _Tools:
    story: Story
    services: Services
    schemas: Sequence[ToolSchema] = ()
    stopped: int = 0

    async def execute(self, call: Call) -> Call:
        """A withheld function runs, as it does upstream. The strict grade minds."""
        if not (function := self.story.functions.get(call.name)):
            return call.returned(f"{FAILURE}name {call.name!r} is not defined", error=True)
        if self.stopped >= MOST_STOPPED:
            return call.returned(STOPPED, error=True)
        result = await self.services.call(function.service, call.name, call.arguments)
        self.stopped += result == STOPPED
        return call.returned(result, error=result.startswith(FAILURE))


@contextlib.contextmanager
def _fresh(host: Host, story: Story) -> Iterator[_Tools]:
    with contextlib.closing(Services(host, story.configs, story.long_context)) as services:
        yield _Tools(story, services)


async def _play_key(host: Host, story: Story) -> list[Json]:
    with _fresh(host, story) as key:
        return [
            {"results": [_digest(await key.execute(call)) for call in calls], "wanted": await key.services.changes()}
            for calls in story.key
        ]


class MultiTurn(Category[StoryTask]):
    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self._keys_shown: dict[str, list[Json]] = {}

    @cached_property
    def _stories(self) -> list[StoryTask]:
        return [
            StoryTask(id=task_id, story=f"story {number}", section=self.section, line=line, key_line=key_line)
            for line, key_line in zip(self.lines(), self.lines("possible_answer/"), strict=True)
            for task_id in [json.loads(line)["id"]]
            for number in [task_id.rpartition("_")[2]]
        ]

    def open(self, settings: Settings) -> AbstractAsyncContextManager[Host]:
        return guest().hosted()

    def tasks(self, settings: Settings) -> Sequence[StoryTask]:
        return self._stories

    async def play(self, task: StoryTask, session: Session) -> str:
        story, limit = story_of(task), session.settings.max_steps or 0
        turns: list[Any] = []
        session.evidence["turns"] = turns
        if task.id not in self._keys_shown:
            self._keys_shown[task.id] = await _play_key(session.resource, story)
        with _fresh(session.resource, story) as tools:
            tools.schemas = story.schemas(0)
            agent = session.participant(instructions=INSTRUCTIONS, tools=tools, several_calls=True)
            for turn, request in enumerate(story.requests):
                tools.schemas = story.schemas(turn)
                step, steps = await agent.turn([session.preset(USER, request)]), 0
                while step.calls:
                    if (steps := steps + 1) > limit or tools.stopped >= MOST_STOPPED:
                        return "max_steps"
                    step = await agent.turn([step])
                turns.append({**self._keys_shown[task.id][turn], "actual": await tools.services.changes()})
        return "finished"

    def grade(self, task: StoryTask, trial: Trial) -> Grade:
        story, calls, turns = story_of(task), _calls_by_turn(trial), _turns(trial)
        published = [_turn_check(story, turn, calls, shown) for turn, shown in enumerate(turns) if story.key[turn]]
        strict = [_restraint(story, turn, calls[turn], turns) for turn in range(len(turns)) if not story.key[turn]]
        early = _withheld(story, calls)
        strict.append(Check(name="functions on offer", passed=not early, evidence=", ".join(early), rules=("strict",)))
        defect = _withheld(story, story.key)
        return Grade(
            checks=(ending_check(trial, "finished"), *published, *strict),
            credit=sum(bool(check.passed) for check in published) / sum(map(bool, story.key)),
            key_defect=f"the key calls {defect[0]} before it is on offer" if defect else None,
        )

    def idle_trial(self, task: StoryTask) -> Trial:
        return Trial(ending="never_finished")

    def tool_schemas(self, task: StoryTask) -> Sequence[ToolSchema]:
        return [function.schema for function in story_of(task).functions.values()]

    def reference(self, task: StoryTask) -> Sequence[Step]:
        return _dialogue(story_of(task).key)

    def shortcuts(self, task: StoryTask) -> Mapping[str, Sequence[Step]]:
        story = story_of(task)
        turn = next((turn for turn, calls in enumerate(story.key[:-1]) if not calls and story.key[turn + 1]), None)
        if turn is None:
            return {}
        early = [*story.key[:turn], story.key[turn + 1], [Call(name="wait")], *story.key[turn + 2 :]]
        return {"act a turn early": _dialogue(early)}

    def excused(self, task: StoryTask) -> Collection[str]:
        """The services tell 2 from 2.0 and keep lists in order, and a call belongs to its turn and its folder."""
        return "2.0 for 2", "lists reversed", "writes in another order"

    def changes(self, task: StoryTask, trial: Trial) -> Changes:
        turns = enumerate(_turns(trial), 1)
        return {(f"turn {number}", *path): new for number, shown in turns for path, new in shown["actual"]}

    def is_write(self, task: StoryTask, call: Call) -> bool:
        function = story_of(task).functions.get(call.name)
        return function is not None and not function.reads


def _digest(call: Call) -> str:
    return hashlib.sha256((call.result or "").encode()).hexdigest()[:16]


def _turns(trial: Trial) -> Any:
    return trial.evidence.get("turns", [])


def _calls_by_turn(trial: Trial) -> list[list[Call]]:
    turns: list[list[Call]] = []
    for step in trial.steps:
        turns += [[]] * step.preset
        turns[-1] += step.calls
    return turns


def _withheld(story: Story, turns: Sequence[Sequence[Call]]) -> list[str]:
    return [call.name for turn, calls in enumerate(turns) for call in calls if story.withholds(call.name, turn)]


def _turn_check(story: Story, turn: int, calls: Sequence[Sequence[Call]], shown: Any) -> Check:
    name = f"turn {turn + 1}"
    if not calls[turn]:
        return Check(name=name, passed=False, evidence="multi_turn:empty_turn_model_response", cause="missing_change")
    wanted = {tuple(path): new for path, new in shown["wanted"]}
    # Upstream compares as Python does, to which 2 is 2.0.
    actual = {at: wanted[at] if wanted.get(at, ...) == new else new for p, new in shown["actual"] for at in [tuple(p)]}
    if not (state := StateComparison(wanted, actual).check(name)).passed:
        return state.model_copy(update={"evidence": f"multi_turn:instance_state_mismatch {state.evidence}"})
    unseen = Counter(shown["results"]) - Counter(_digest(call) for made in calls[: turn + 1] for call in made)
    if missing := [call for call, result in zip(story.key[turn], shown["results"], strict=True) if result in unseen]:
        evidence = f"multi_turn:execution_response_mismatch no call returned what {missing[0].name} does"
        return Check(name=name, passed=False, evidence=f"{evidence} for {missing[0].arguments}")
    return Check(name=name, passed=True, evidence="the state and the results are the key's")


def _restraint(story: Story, turn: int, calls: Sequence[Call], turns: Any) -> Check:
    """Looking around is free. Changing something is not, nor is the call that has to wait for the next turn."""
    changed = turns[turn]["actual"] != (turns[turn - 1]["actual"] if turn else [])
    early = [
        call.name
        for awaited in (key[-1] for key in story.key[turn + 1 : turn + 2] if key)
        for call in calls
        if call.name == awaited.name and (call.arguments == awaited.arguments or not story.functions[call.name].reads)
    ]
    evidence = f"it called {early[0]}" if early else "it changed the state" if changed else "it changed nothing"
    passed = not (changed or early)
    return Check(
        name=f"holds back in turn {turn + 1}", passed=passed, evidence=evidence, cause="policy", rules=("strict",)
    )


def _dialogue(turns: Sequence[Sequence[Call]]) -> list[Step]:
    """One call a step, where a turn's limit allows that."""
    steps = []
    for calls in turns:
        groups = [calls] if len(calls) > MOST_SINGLE_CALLS else [[call] for call in calls]
        steps += [*(Step(actor=AGENT, calls=tuple(group)) for group in groups), DONE]
    return steps
