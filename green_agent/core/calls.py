"""What a trial's calls are measured against, and what the measuring yields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.core.record import Record
from green_agent.core.trial import Call


@dataclass(frozen=True)
class ExpectedCall:
    """A reference call that has more than one right set of arguments."""

    name: str
    accepts: Callable[[Call], bool]


@dataclass(frozen=True)
class CallKey:
    calls: Sequence[Call | ExpectedCall]
    """What the participants should call, in any order."""
    schemas: Sequence[Mapping[str, Any]] | None = None
    """Their tools. Without these, invented functions and invalid arguments cannot be told."""
    exhaustive: bool = False
    """Whether a read beyond these calls is needless too. Most keys leave look-ups to the agent."""


class CallCounts(Record):
    """Diagnostics, which never change a pass."""

    expected: int
    right_function: int
    """Expected calls that a call of the same function answers."""
    right_arguments: int
    """Those of them whose arguments are right too."""
    made: int
    invented_functions: int | None
    invalid_arguments: int | None
    repeated: int
    needless: int
