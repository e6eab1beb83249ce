"""The verdict on a trial: named checks, each with its evidence."""

from collections.abc import Sequence
from typing import Literal

from green_agent.core.record import Record

Cause = Literal[
    "missing_change", "stray_change", "wrong_value", "wrong_answer", "policy", "unusable_action", "limit", "unfinished"
]
Rule = Literal["published", "strict"]


class Difference(Record):
    """One field of the state that is not as wanted. Values are JSON text, and None where there is no change."""

    path: tuple[str, ...]
    wanted: str | None
    actual: str | None
    cause: Cause
    step: int | None = None
    """The position of the step that last changed the field."""


class Check(Record):
    name: str
    passed: bool | None
    """None while the check waits for a judge, or where the run leaves judged checks out."""
    evidence: str = ""
    cause: Cause = "wrong_answer"
    rules: tuple[Rule, ...] = ("published", "strict")
    """The grades that this check counts for. With none, it is only reported."""
    differences: tuple[Difference, ...] = ()
    score: float | None = None
    """From 0 to 1, where the verdict is more than yes or no."""
    contested: bool = False
    """Whether the judges, or one judge's answers, disagree."""


class Grade(Record):
    checks: tuple[Check, ...]
    """Most telling first: the first one that fails names the cause of a failure."""
    credit: float = 0.0
    """How much of the task a failing trial got done, from 0 to 1."""
    key_defect: str | None = None
    """What is wrong with the task's own key. Such a task is left out of the strict figures."""
    tags: dict[str, str] = {}
    """More for results to be grouped by, beside the task's own tags."""
    flags: tuple[str, ...] = ()
    """What a reader should know about this trial. A flag changes no score."""
    false_claim: bool | None = None
    """Whether the agent claimed a success that the state contradicts, where that can be told."""
    figures: dict[str, float] = {}
    """The benchmark's own measurements. The result row has the mean of each."""

    def failures(self, rule: Rule = "published") -> list[Check]:
        return [check for check in self.checks if check.passed is False and rule in check.rules]

    @property
    def passed(self) -> bool:
        return not self.failures()

    @property
    def partial_credit(self) -> float:
        """Full only for a pass: a failed check costs its share, however much of the task was done."""
        counted = sum("published" in check.rules for check in self.checks)
        lost = sum(1 - (check.score or 0) for check in self.failures())
        return 1.0 if self.passed else min(self.credit, 1 - lost / counted)

    @property
    def passed_strict(self) -> bool | None:
        return None if self.key_defect else not self.failures("strict")

    @property
    def awaits_judge(self) -> bool:
        """Whether a judge's verdict could still change either grade."""
        waiting = any(check.passed is None and check.rules for check in self.checks)
        return waiting and (self.passed or bool(self.passed_strict))

    def with_verdicts(self, verdicts: Sequence[Check]) -> "Grade":
        by_name = {verdict.name: verdict for verdict in verdicts}
        return self.model_copy(update={"checks": tuple(by_name.get(c.name, c) for c in self.checks)})
