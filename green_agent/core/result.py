"""What became of one trial."""

from typing import Literal

from green_agent.core.grade import Check, Grade
from green_agent.core.record import Record
from green_agent.core.trial import Fault, Usage

Outcome = Literal["passed", "failed", "participant_fault", "unscored"]


class Effort(Record):
    turns: int = 0
    tool_calls: int = 0
    reply_seconds: float = 0.0
    participant: Usage = Usage()
    evaluator: Usage = Usage()


class Result(Record):
    """All that figures need from a trial, so that they are computed without its transcript."""

    task_id: str
    attempt: int
    position: int
    """The task's place in the run."""
    tags: dict[str, str] = {}
    story: str | None = None
    grade: Grade | None
    verdicts: tuple[Check, ...] = ()
    fault: Fault | None = None
    """What cut the trial short, or kept it from being graded."""
    floor: bool | None = None
    """Whether doing nothing passes this task."""
    effort: Effort = Effort()

    @property
    def outcome(self) -> Outcome:
        if self.fault:
            return "participant_fault" if self.fault.party == "participant" else "unscored"
        return "passed" if self.grade and self.grade.passed else "failed"
