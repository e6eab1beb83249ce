from green_agent.core.grade import Check
from green_agent.core.trial import UNUSABLE_ACTION, Trial


def ending_check(trial: Trial, *proper_endings: str) -> Check:
    """A trial that was cut off fails, whatever state it reached."""
    return Check(
        name="ending",
        passed=trial.ending in proper_endings,
        evidence=trial.ending,
        cause="unusable_action" if trial.ending == UNUSABLE_ACTION else "limit",
    )
