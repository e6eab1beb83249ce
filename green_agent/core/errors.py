"""Every error says whose fault it is. The type is chosen once, where the failure is first seen."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class GreenAgentError(Exception):
    """An error whose message is all that a user needs to see."""


class BadRequest(GreenAgentError):
    """The input is wrong. Nothing has been spent."""


class RunFailed(GreenAgentError):
    """The run could not finish. Its finished trials are in the store."""


class ParticipantFault(GreenAgentError):
    """The participant timed out, crashed or broke the protocol. This counts as a failure."""


class ParticipantUnavailable(ParticipantFault):
    """The participant turned a message away, unread, for as long as we were willing to wait."""


class ParticipantGone(ParticipantUnavailable):
    """Nothing accepts connections at the participant's address any more."""


class ParticipantMisconfigured(ParticipantUnavailable):
    """The participant has answered nothing yet, and asks for credentials or knows no such address."""


class EvaluatorFault(GreenAgentError):
    """The simulated user or a judge failed. This is never the participant's zero."""


class ContextOverflow(EvaluatorFault):
    """A conversation outgrew a model's context. Whoever filled it takes the blame."""

    def __init__(self, message: str, characters: int) -> None:
        super().__init__(message)
        self.characters = characters


class ContentRefused(EvaluatorFault):
    """A provider's content filter refused a prompt. Whoever last added to it takes the blame."""


class ModelDenied(EvaluatorFault):
    """A provider knows neither the key nor the model, so no call will ever succeed."""


def describe(error: "ValidationError") -> str:
    """All of pydantic's complaints on one line, without the values, which may be secret."""
    complaints = []
    for problem in error.errors():
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        complaints.append(f"{place}: {message}" if place else message)
    return "; ".join(complaints)


def one_line(text: object, limit: int = 300) -> str:
    """Somebody else's words, made fit for an error message or a terminal."""
    head = str(text)[: limit * 10]
    words = "".join(char if char.isprintable() else " " for char in head).split()
    line = " ".join(words)
    return line if len(line) <= limit else line[: limit - 1] + "…"
