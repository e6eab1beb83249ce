"""When an episode is over, in each generation."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.tau.domains.rules import TRANSFER
from green_agent import AGENT, USER, Step

STOP = "###STOP###"
DONE = "done"
USER_STOP = "user_stop"
PROPER_ENDINGS = (USER_STOP, "agent_stop", "transfer")
TAU2_STOP_TOKENS = (STOP, "###TRANSFER###", "###OUT-OF-SCOPE###")
MAX_ERRORS = 10


def _says(step: Step, actor: str, tokens: Sequence[str]) -> bool:
    return step.actor == actor and not step.calls and any(token in (step.text or "") for token in tokens)


@dataclass
class TauReferee:
    """A step is one message of the agent's. The user still answers the last one, and may end on it."""

    max_steps: int
    steps: int = 0

    def __call__(self, step: Step) -> str | None:
        self.steps += step.actor == AGENT
        if step.calls and step.calls[0].result is None:
            return "crash"
        if step.calls and step.calls[0].name == TRANSFER:
            return "transfer"
        if _says(step, USER, [STOP]):
            return USER_STOP
        answered = step.calls or step.actor == USER
        return "max_steps" if answered and self.steps >= self.max_steps else None


@dataclass
class Tau2Referee:
    """A message is a step, and so is running its calls. A limit overrides a stop on the same step."""

    max_steps: int
    steps: int = 0
    errors: int = 0

    def __call__(self, step: Step) -> str | None:
        self.steps += 2 if step.calls else 1
        self.errors += sum(call.error and not call.skipped for call in step.calls)
        if self.errors >= MAX_ERRORS:
            return "too_many_errors"
        if self.steps >= self.max_steps:
            return "max_steps"
        return USER_STOP if _says(step, USER, TAU2_STOP_TOKENS) else None


class SoloReferee:
    """There is nobody to speak to. The first message is no step, and `done` is a message without a call."""

    def __init__(self, max_steps: int) -> None:
        self._limits = Tau2Referee(max_steps, steps=-1)

    def __call__(self, step: Step) -> str | None:
        if any(call.name == DONE for call in step.calls):
            step = Step(actor=AGENT, text=STOP)
        if limit := self._limits(step):
            return limit
        return None if step.calls else "agent_stop" if _says(step, AGENT, [STOP]) else "agent_error"
