from green_agent.core.grade import Cause, Check
from green_agent.core.trial import UNUSABLE_ACTION, Trial

CAUSES: dict[str, Cause] = {
    UNUSABLE_ACTION: "unusable_action",
    "max_steps": "limit",
    "too_many_errors": "limit",
    "context_window_exceeded": "limit",
}


def ending_check(trial: Trial, *proper_endings: str) -> Check:
    """A trial that was cut off fails, whatever state it reached."""
    return Check(
        name="ending",
        passed=trial.ending in proper_endings,
        evidence=trial.ending,
        cause=CAUSES.get(trial.ending, "unfinished"),
    )
