"""When an episode is over."""

from dataclasses import dataclass

from green_agent import USER, Step

USER_STOP = "user_stop"
STOP_TOKENS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")
MAX_ERRORS = 10


@dataclass
class Tau2Referee:
    """A message is a step, and so is running its calls. A limit overrides a stop on the same step."""

    max_steps: int
    steps: int = 0
    errors: int = 0

    def __call__(self, step: Step) -> str | None:
        self.steps += 2 if step.calls else 1
        self.errors += sum(call.error for call in step.calls)
        if self.errors >= MAX_ERRORS:
            return "too_many_errors"
        if self.steps >= self.max_steps:
            return "max_steps"
        said = "" if step.calls or step.actor != USER else step.text or ""
        return USER_STOP if any(token in said for token in STOP_TOKENS) else None
