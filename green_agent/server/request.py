"""Reading a kickoff: what the platform sends to start an assessment."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from green_agent.core.errors import BadRequest, describe, one_line

EXAMPLE = '{"participants": {"agent": "http://127.0.0.1:9019"}, "config": {"benchmark": "travel"}}'


class Kickoff(BaseModel):
    participants: dict[str, str]
    config: dict[str, Any] | None = None


def read_kickoff(parts: Sequence[str]) -> Kickoff:
    problem = "the message is empty"
    for part in parts:
        try:
            return Kickoff.model_validate_json(part)
        except ValidationError as error:
            problem = one_line(describe(error), 200)
    raise BadRequest(f"This is not an assessment request ({problem}). A valid one: {EXAMPLE}")
