"""The record of one attempt at one task."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import ConfigDict, JsonValue

from green_agent.core.record import Record

AGENT = "agent"
USER = "user"
UNUSABLE_ACTION = "unusable_action"
"""The ending of a trial in which a reply held neither speech nor a call."""


class Usage(Record):
    """What model calls consumed. None is unknown, and makes any sum that holds it unknown."""

    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        def total(first: Any, second: Any) -> Any:
            return None if first is None or second is None else first + second

        return Usage(
            input_tokens=total(self.input_tokens, other.input_tokens),
            output_tokens=total(self.output_tokens, other.output_tokens),
            cost=total(self.cost, other.cost),
        )


UNKNOWN_USAGE = Usage(input_tokens=None, output_tokens=None, cost=None)


class File(Record):
    """An attachment, a deliverable or a screenshot."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    media_type: str
    content: bytes


class Call(Record):
    """A tool call and, once it has run, what it returned."""

    name: str
    arguments: dict[str, Any] = {}
    result: str | None = None
    files: tuple[File, ...] = ()
    """What it returned beside the text."""
    error: bool = False
    skipped: bool = False
    """The benchmark's rules kept this call of a message from being run."""

    def returned(self, result: str | None, *, error: bool = False, files: tuple[File, ...] = ()) -> "Call":
        return Call(name=self.name, arguments=self.arguments, result=result, error=error, files=files)


class Step(Record):
    """One message: speech, tool calls, or both."""

    actor: str
    text: str | None = None
    calls: tuple[Call, ...] = ()
    files: tuple[File, ...] = ()
    preset: bool = False
    """Part of the task's set-up, which nobody produced during the trial."""
    raw: str | None = None
    """A participant's reply as it arrived, where that differs from `text`."""
    seconds: float = 0.0
    usage: Usage | None = None
    """What a participant says that this reply consumed."""


class Fault(Record):
    party: Literal["participant", "evaluator"]
    message: str


class Trial(Record):
    briefings: dict[str, str] = {}
    """What each role was told before the first step."""
    steps: tuple[Step, ...] = ()
    ending: str
    evidence: dict[str, JsonValue] = {}
    """What a live environment showed when play ended, so that the trial can be graded without it."""
    fault: Fault | None = None
    seconds: float = 0.0

    def calls(self, actor: str | None = None) -> Iterator[Call]:
        """The calls that were run, of one actor or of all, in order."""
        for step in self.steps:
            if actor in (None, step.actor):
                yield from (call for call in step.calls if not call.skipped)

    def speech(self, actor: str) -> Iterator[str]:
        return (step.text for step in self.steps if step.actor == actor and step.text)
