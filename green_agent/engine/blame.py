"""Whose failure it is when a model or a benchmark's own code fails."""

import logging
from collections.abc import Collection, Sequence

from green_agent.core.errors import ContextOverflow, EvaluatorFault, one_line
from green_agent.core.trial import Fault, Step

logger = logging.getLogger(__name__)


def replies_of(roles: Collection[str], steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.actor in roles and not step.preset]


def flooded(overflow: ContextOverflow, replies: Sequence[Step], *, with_calls: bool) -> bool:
    """Whether half of the prompt was the participant's own doing: its speech, and what it fetched more than once."""
    own = sum(len(step.text or "") for step in replies if with_calls or not step.calls)
    if with_calls:
        results = [call.result or "" for step in replies for call in step.calls]
        errors = {call.result or "" for step in replies for call in step.calls if call.error}
        own += sum(map(len, results)) - sum(map(len, set(results) - errors))
    return 2 * own >= overflow.characters


def our_fault(error: Exception) -> Fault:
    if isinstance(error, EvaluatorFault):
        return Fault(party="evaluator", message=str(error))
    logger.error("The benchmark's code failed", exc_info=error)
    # The exception's own text may quote the answer key, and this message reaches the caller.
    return Fault(party="evaluator", message=f"The benchmark's code raised {one_line(type(error).__name__)}.")
