"""What became of one trial."""

from typing import Literal

from green_agent.core.calls import CallCounts
from green_agent.core.grade import Grade
from green_agent.core.record import Record
from green_agent.core.trial import Fault, Usage

Outcome = Literal["passed", "failed", "participant_fault", "unscored"]


class Effort(Record):
    turns: int = 0
    tool_calls: int = 0
    reply_seconds: float = 0.0
    participant: Usage = Usage()
    evaluator: Usage = Usage()


class Section(Record):
    """A task's place in a score that its benchmark publishes: a weighted mean over parts, not over tasks."""

    name: str
    part: str
    share: float
    """The part's weight. Those of a section add up to 1."""


class Result(Record):
    """A trial's grade and effort, kept apart from its transcript."""

    task_id: str
    attempt: int
    position: int
    """The task's place in the run."""
    tags: dict[str, str] = {}
    story: str | None = None
    section: Section | None = None
    grade: Grade | None
    verdicts: dict[str, str] = {}
    """The judges' answers, by a digest of the question, so that grading again pays only for what changed."""
    fault: Fault | None = None
    """What cut the trial short, or kept it from being graded."""
    floor: bool | None = None
    """Whether doing nothing passes this task."""
    effort: Effort = Effort()
    calls: CallCounts | None = None

    @property
    def outcome(self) -> Outcome:
        if self.fault:
            return "participant_fault" if self.fault.party == "participant" else "unscored"
        return "passed" if self.grade and self.grade.passed else "failed"

    @property
    def passed_strict(self) -> bool | None:
        """None where the trial does not count for the strict figures."""
        if self.outcome == "unscored" or (self.grade and self.grade.key_defect):
            return None
        return self.grade is not None and not self.fault and self.grade.passed_strict

    @property
    def partial_credit(self) -> float:
        return self.grade.partial_credit if self.grade else 0.0

    @property
    def cause(self) -> str | None:
        """Only the kind of a failure: a check's evidence would give the answer key away."""
        if self.outcome == "participant_fault":
            return "fault"
        return self.grade.failures()[0].cause if self.grade and self.outcome == "failed" else None
