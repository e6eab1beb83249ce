"""The usual dialogue: an agent with tools, and a user who may have tools too."""

from collections.abc import Callable, Sequence

from green_agent.core.session import Seat, Session
from green_agent.core.trial import UNUSABLE_ACTION, Step

Referee = Callable[[Step], str | None]
"""Sees each step as it is played, and names the ending once the trial is over."""


async def converse(
    session: Session,
    first: Seat,
    second: Seat,
    referee: Referee,
    *,
    opening: Sequence[Step] | None = None,
    relay: Callable[[Step], Step] = lambda speech: speech,
) -> str:
    """Play until the referee ends it. `first` speaks first, unless preset steps say whose turn it is.

    Speech passes the turn. Calls do not: their results go to the caller alone, and text beside them to nobody.
    With an `opening`, the dialogue starts afresh: `first` alone hears those steps, and nobody hears earlier ones.
    `relay` turns speech into what the listener hears; the record keeps what was said.
    """
    history = session.steps if opening is None else []
    speaker, listener = first, second
    if history and (history[-1].actor == first.actor) != bool(history[-1].calls):
        speaker, listener = second, first
    unheard = {
        seat.actor: [step for step in history if step.actor == seat.actor or not step.calls] for seat in (first, second)
    }
    unheard[first.actor] += opening or ()
    while True:
        heard, unheard[speaker.actor] = unheard[speaker.actor], []
        step = await speaker.turn(heard)
        if not step.calls:
            if not (step.text and step.text.strip()):
                return UNUSABLE_ACTION
            speaker, listener = listener, speaker
        unheard[speaker.actor].append(step if step.calls else relay(step))
        if ending := referee(step):
            return ending
