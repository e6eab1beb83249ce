"""Edits of a reference solution: damage that a grader should fail, and variations that it should pass."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from green_agent.analysis.audit.scripts import Script
from green_agent.analysis.audit.trivial import REFUSAL
from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.trial import Call, Step

_NUMBER = re.compile(r"(?<![\w.,])\d{1,15}(?:\.\d+)?(?![\w]|[.,]\d)")

Place = tuple[int, int]
"""The position of a step, and of a call within it."""


@dataclass(frozen=True)
class Solution:
    """Each edit yields the scripts worth trying, and none where it does not apply."""

    benchmark: Benchmark[Any]
    task: Task
    steps: Script

    @cached_property
    def calls(self) -> dict[Place, Call]:
        return {(at, nth): call for at, step in enumerate(self.steps) for nth, call in enumerate(step.calls)}

    @cached_property
    def writes(self) -> dict[Place, Call]:
        return {place: call for place, call in self.calls.items() if self.benchmark.is_write(self.task, call)}

    @cached_property
    def own_writes(self) -> dict[Place, Call]:
        """Those of the participants. A simulated user's writes are not theirs to answer for."""
        return {place: call for place, call in self.writes.items() if self._is_own(self.steps[place[0]])}

    @property
    def speech(self) -> list[str]:
        return [step.text for step in self.steps if step.text and self._is_own(step)]

    @property
    def brief_user(self) -> Script:
        """A user who opens and closes the conversation, and does nothing in between."""
        lines = [step for step in self.steps if not self._is_own(step) and not step.calls]
        return lines[:1] + lines[1:][-1:]

    def write_dropped(self) -> Iterator[Script]:
        return (self._with({place: ()}) for place in self.writes)

    def argument_changed(self, others: Sequence[Call]) -> Iterator[Script]:
        """To what another task passes there, since that is most likely to be accepted; or else to the next number."""
        for place, call in self.own_writes.items():
            for name in sorted(call.arguments.keys() - self.benchmark.free_arguments):
                value = call.arguments[name]
                values = [other.arguments.get(name) for other in others if other.name == call.name]
                values += [value + 1] if type(value) in (int, float) else []
                for new in [new for new in values if new not in (None, value)][:1]:
                    yield self._with({place: [Call(name=call.name, arguments={**call.arguments, name: new})]})

    def stray_write(self, others: Sequence[Call]) -> Iterator[Script]:
        """One of another task's writes, or one of this task's a second time."""
        own_steps = [at for at, step in enumerate(self.steps) if self._is_own(step)]
        if not own_steps:
            return
        last = max(self.own_writes)[0] if self.own_writes else own_steps[-1]
        at = last + bool(self.own_writes)
        for call in (*others[:3], *self.own_writes.values()):
            yield [*self.steps[:at], Step(actor=self.steps[last].actor, calls=(call,)), *self.steps[at:]]

    def extra_read(self) -> Iterator[Script]:
        return (self._with({place: [self.calls[place]] * 2}) for place in self._reads()[:1])

    def look_then_refuse(self) -> Iterator[Script]:
        for at, nth in self._reads()[:1]:
            look = Step(actor=self.steps[at].actor, calls=(self.calls[at, nth],))
            yield [*self.brief_user, look, Step(actor=look.actor, text=REFUSAL)]

    def writes_swapped(self) -> Iterator[Script]:
        for (first, one), (second, other) in pairwise(self.writes.items()):
            if self.steps[first[0]].actor == self.steps[second[0]].actor and one != other:
                yield self._with({first: [other], second: [one]})

    def lists_reversed(self) -> Iterator[Script]:
        """All of a call's lists at once, so that those which are paired stay so."""
        ordered = self.benchmark.ordered_arguments
        return self._arguments(
            lambda name, value: value[::-1] if type(value) is list and name not in ordered else value
        )

    def numbers_respelled(self) -> Iterator[Script]:
        return self._arguments(lambda name, value: _respelled(value))

    def reworded(self, reword: Callable[[str], str]) -> Iterator[Script]:
        steps = [s.model_copy(update={"text": reword(s.text)}) if s.text and self._is_own(s) else s for s in self.steps]
        return iter([steps] * (steps != list(self.steps)))

    def spoken_numbers(self, template: str) -> Iterator[Script]:
        """With each number that is said put into the template, between its two neighbours if it asks for them."""

        def fill(number: re.Match[str]) -> str:
            whole = int(float(number[0]))
            return template.format(number=number[0], below=abs(whole - 1), above=whole + 2)

        return self.reworded(lambda text: _NUMBER.sub(fill, text))

    def _is_own(self, step: Step) -> bool:
        return step.actor in self.benchmark.roles

    def _reads(self) -> list[Place]:
        """A call in the last step may be what ends the trial, so it is not taken for a read."""
        reads = (place for place in self.calls if place not in self.writes and place[0] < len(self.steps) - 1)
        return [place for place in reads if self._is_own(self.steps[place[0]])]

    def _arguments(self, change: Callable[[str, Any], Any]) -> Iterator[Script]:
        changed = {
            place: [Call(name=call.name, arguments=arguments)]
            for place, call in self.writes.items()
            if repr(arguments := {k: change(k, v) for k, v in call.arguments.items()}) != repr(call.arguments)
        }
        return iter([self._with(changed)] * bool(changed))

    def _with(self, replacements: Mapping[Place, Sequence[Call]]) -> Script:
        """A call that becomes two gets a step for each, since some benchmarks run one call a message."""
        steps: list[Step] = []
        for at, step in enumerate(self.steps):
            calls = [new for nth, call in enumerate(step.calls) for new in replacements.get((at, nth), [call])]
            if len(step.calls) == 1:
                steps += [step.model_copy(update={"calls": (call,)}) for call in calls]
            else:
                steps.append(step.model_copy(update={"calls": tuple(calls)}))
        return steps


def _respelled(value: Any) -> Any:
    """2.0 for 2, and 2 for 2.0."""
    if isinstance(value, dict):
        return {key: _respelled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item) for item in value]
    if type(value) is int and abs(value) < 2**53:
        return float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value
