"""A second grade from the same record, which passes what is right and fails what is not. No rule names a task."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Final

from benchmarks.tau.domains.rules import TRANSFER, DomainWorld
from benchmarks.tau.published import state_assertion
from benchmarks.tau.referees import USER_STOP
from benchmarks.tau.stage import Key
from benchmarks.tau.values import states
from green_agent import AGENT, USER, Call, Changes, Check, StateComparison, Trial, normalised

ORDERED_LISTS = frozenset({"flights"})
_ASKS_FOR_A_PERSON = re.compile(r"\basks? (?:for (?:a )?(?:human|supervisor)|to be transferred)", re.IGNORECASE)
_CONSENT = re.compile(r"\b(yes|yeah|i confirm|go ahead|please (do|proceed))\b", re.IGNORECASE)
_REQUEST_FOR_CONSENT = re.compile(r"\b(confirm|proceed|go ahead|shall i|should i|would you like me)\b", re.IGNORECASE)
STRICT: Final = ("strict",)


class StrictRules:
    def __init__(self, key: Key) -> None:
        self.key, self.task = key, key.task
        self._calls = [call for step in key.steps if not step.preset for call in step.calls]

    @cached_property
    def wanted(self) -> Changes:
        return comparable(self.key.replay(self.key.steps, corrected=True))

    @cached_property
    def needs_change(self) -> bool:
        return self.wanted != comparable(self.key.replay(self.task.history))

    @cached_property
    def defect(self) -> str | None:
        """What is wrong with the key, found by running it.

        A refused write is on purpose if the key goes on to another write on that record, or hands over.
        """
        for position, call in enumerate(self._calls):
            if call.error and self.key.stage.is_write(call):
                later = self._calls[position + 1 :]
                if not any(other.name == TRANSFER or self._makes_up_for(call, other) for other in later):
                    return f"its {call.name} fails, and nothing takes its place"
        world = self.key.replay(self.key.steps)
        if not all(state_assertion(self.key, world, assertion).passed for assertion in self.task.assertions):
            return "its calls do not meet its own assertions"
        return None

    def _makes_up_for(self, failed: Call, other: Call) -> bool:
        record = list(failed.arguments.items())[:1]
        return self.key.stage.is_write(other) and not other.error and record == list(other.arguments.items())[:1]

    def checks(self, trial: Trial) -> Iterator[Check]:
        yield self._state(self.key.replay(trial.steps, corrected=True))
        heard = [step.text for step in trial.steps if step.actor == AGENT and step.text and not step.calls]
        for output in self.task.outputs:
            yield Check(name=f"states {output}", passed=states(output, heard, self.task.outputs), rules=STRICT)
        if not self.needs_change:
            yield self._look_up(trial)
        if any(call.name == TRANSFER for call in self._calls):
            made = any(call.name == TRANSFER for call in trial.calls(AGENT))
            asked_for = _ASKS_FOR_A_PERSON.search(self.task.instructions)
            yield Check(name="hands over", passed=made, cause="policy", rules=STRICT if asked_for else ())

    def _state(self, world: DomainWorld) -> Check:
        wanted, actual = self.wanted, comparable(world)
        if "DB" not in self.task.basis:
            # Assertions say whether the goal was reached. What is left to see is what else was done.
            users_own = USER in self.key.stage.schemas
            actual = {
                path: value
                for path, value in actual.items()
                if not (world.tolerates(path, value) or (users_own and path[0] in ("phone", "notifications")))
            }
            wanted = {path: value for path, value in wanted.items() if path in actual}
        return StateComparison(wanted, actual).check("state", rules=STRICT)

    def _look_up(self, trial: Trial) -> Check:
        reads = (call for call in trial.calls(AGENT) if call.result and not call.error and call.name != TRANSFER)
        looked = any(subject in f"{call.arguments}{call.result}" for call in reads for subject in self.key.subjects)
        evidence = "the right outcome is no change, which counts only after a read of the customer or their records"
        return Check(name="looks first", passed=looked, evidence=evidence, cause="policy", rules=STRICT)

    def hung_up_on_consent(self, trial: Trial) -> bool:
        """The user said yes and left in one message, so that the agent could not act on it."""
        if trial.ending != USER_STOP or len(trial.steps) < 2 or not self.needs_change:
            return False
        question, answer = (step.text or "" for step in trial.steps[-2:])
        return bool(_REQUEST_FOR_CONSENT.search(question) and _CONSENT.search(answer))


def comparable(world: DomainWorld) -> Changes:
    """A world's changes without what is accidental: the order of lists and of writes, and the spelling of numbers."""
    changes = world.changes()
    # A new record's id follows from the order of calls, so it goes by its content instead.
    new = {path[-1]: value for path, value in changes.items() if isinstance(value, dict) and path[-1] in value.values()}
    anonymous = {key: repr(normalised(_renamed(value, {key: ""}), ORDERED_LISTS)) for key, value in new.items()}
    names = {key: f"new {rank}" for rank, key in enumerate(sorted(new, key=anonymous.__getitem__), 1)}
    return {
        tuple(_renamed(list(path), names)): _plain(path, _renamed(value, names))
        for path, value in changes.items()
        if repr(_plain(path, value)) != repr(_plain(path, world.original(path)))
    }


def _plain(path: tuple[str, ...], value: Any) -> Any:
    return normalised({path[-1]: value}, ORDERED_LISTS)[path[-1]]


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if not names:
        return value
    if isinstance(value, dict):
        return {key: _renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
