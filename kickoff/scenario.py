"""AgentBeats' scenario file: which agents to start, and what to ask the green one for."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

import tomli
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from green_agent import BadRequest
from green_agent.core.errors import describe


def _splittable(command: str) -> str:
    shlex.split(command)
    return command


class Agent(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    endpoint: str
    cmd: Annotated[str, AfterValidator(_splittable)] = ""
    """Without one, the agent is already running."""


class Participant(Agent):
    role: str


class Scenario(BaseModel):
    # A misspelt [config] would otherwise run the default benchmark without a word.
    model_config = ConfigDict(extra="forbid")

    green_agent: Agent
    participants: list[Participant] = Field(min_length=1)
    config: dict[str, Any] = {}

    @model_validator(mode="after")
    def _roles_differ(self) -> Self:
        if len({participant.role for participant in self.participants}) < len(self.participants):
            raise ValueError("two participants have the same role")
        return self


def read_scenario(path: Path | None) -> Scenario:
    file = path or files("kickoff") / "scenarios/demo.toml"
    try:
        text = file.read_text(encoding="utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a page.
        return Scenario.model_validate(tomli.loads(text))
    except OSError as error:
        raise BadRequest(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise BadRequest(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except tomli.TOMLDecodeError as error:
        raise BadRequest(f"{file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise BadRequest(f"{file} is not a valid scenario: {describe(error)}.") from None
