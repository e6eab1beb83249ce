"""Reading a kickoff. Each generation of the platform has its own form, and all come down to agents and a config."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from green_agent.core.errors import BadRequest, describe, one_line

EXAMPLE = '{"participants": {"agent": "http://127.0.0.1:9019"}, "config": {"benchmark": "travel"}}'
URL = re.compile(r"""https?://[^\s<>"'`]+""")
BATTLE_PREFIX = "Task description:"


@dataclass(frozen=True)
class Battle:
    """The first generation's assessment, whose result goes to a backend."""

    battle_id: str
    backend_url: str
    judge: str
    opponent: str


@dataclass(frozen=True)
class Kickoff:
    agents: Mapping[str, str] | Sequence[tuple[str, str]]
    """URLs by role. The older forms have names that need not be roles: then the order decides."""
    config: Mapping[str, Any]
    battle: Battle | None = None
    warnings: tuple[str, ...] = ()

    def participants(self, roles: Sequence[str]) -> Mapping[str, str]:
        if isinstance(self.agents, Mapping):
            return self.agents
        names, urls = zip(*self.agents, strict=True)
        if sorted(names) == sorted(roles):
            return dict(self.agents)
        if len(urls) != len(roles):
            raise BadRequest(f"The request names {len(urls)} agents, but the benchmark takes: {', '.join(roles)}.")
        return dict(zip(roles, urls, strict=True))


class BattleNotice:
    """Sent to every agent before a battle. It starts nothing."""


class _Current(BaseModel):
    participants: dict[str, str]
    config: dict[str, Any] | None = None


class _Opponent(BaseModel):
    name: str
    agent_url: str


class _BattleContext(BaseModel):
    backend_url: str
    agent_name: str = "green_agent"
    task_config: str | None = None


class _BattleStart(BaseModel):
    battle_id: str
    green_battle_context: _BattleContext
    opponent_infos: list[_Opponent]


_OBJECT = TypeAdapter(dict[str, Any])


def read_kickoff(parts: Sequence[str]) -> Kickoff | BattleNotice:
    text = "\n".join(parts)
    problem = "it names no agent" if text.strip() else "the message is empty"
    for part in [part for part in parts if part.lstrip().startswith("{")]:
        try:
            return _from_json(_OBJECT.validate_json(part))
        except ValidationError as error:
            problem = one_line(describe(error), 200)
    if any(f"<{tag}>" in text for tag in ("white_agent_url", "env_config", "task_config")):
        return _from_prose(text)
    raise _not_a_request(problem)


def wants_message(parts: Sequence[str]) -> bool:
    """The course's script reads a Message, and cannot read a Task."""
    return any("<task_config>" in part and not part.lstrip().startswith("{") for part in parts)


def _not_a_request(problem: str) -> BadRequest:
    return BadRequest(f"This is not an assessment request ({problem}). A valid one: {EXAMPLE}")


def _from_json(request: dict[str, Any]) -> Kickoff | BattleNotice:
    if request.get("type") == "battle_info":
        return BattleNotice()
    if request.get("type") == "battle_start":
        return _from_battle(_BattleStart.model_validate(request))
    current = _Current.model_validate(request)
    return Kickoff(current.participants, _translated(current.config or {}))


def _from_battle(start: _BattleStart) -> Kickoff:
    context, opponents = start.green_battle_context, start.opponent_infos
    if not opponents:
        raise _not_a_request("the battle has no opponent")
    registered = (context.task_config or "").strip().removeprefix(BATTLE_PREFIX).strip()
    config = _read_config(registered[registered.find("{") : registered.rfind("}") + 1]) if "{" in registered else None
    return Kickoff(
        [(opponent.name, opponent.agent_url) for opponent in opponents],
        _translated(config or {}),
        Battle(start.battle_id, context.backend_url, context.agent_name, opponents[0].name),
        ("Ignored the task_config, which holds no JSON object.",) if registered and config is None else (),
    )


def _from_prose(text: str) -> Kickoff:
    urls, text = _cut(text, "white_agent_url")
    configs, text = _cut(text, "env_config")
    course_configs, text = _cut(text, "task_config")
    if len(configs := configs + course_configs) > 1:
        raise _not_a_request("it has more than one config")
    config = _read_config(configs[0] or "{}") if configs else {}
    if configured_url := config.pop("white_agent_url", None):
        urls = urls or [str(configured_url)]
    urls = urls or list(dict.fromkeys(url.rstrip(".,;:!?)*") for url in URL.findall(text.replace("](", " "))))
    if not urls:
        raise _not_a_request("it holds no agent's URL")
    return Kickoff([("", url) for url in urls], {"tool_delivery": "tagged", **_translated(config)})


def _cut(text: str, tag: str) -> tuple[list[str], str]:
    """What the elements of that name hold, and the text around them."""
    *closed, rest = text.split(f"</{tag}>")
    elements = [chunk.rpartition(f"<{tag}>") for chunk in closed]
    if not all(opening for _, opening, _ in elements) or (not closed and f"<{tag}>" in rest):
        raise _not_a_request(f"<{tag}> and </{tag}> do not pair up")
    return [inside.strip() for *_, inside in elements], " ".join([*(before for before, *_ in elements), rest])


def _read_config(text: str) -> dict[str, Any]:
    try:
        return _OBJECT.validate_json(text)
    except ValidationError as error:
        raise BadRequest(f"The config is not a JSON object: {one_line(describe(error), 200)}.") from None


def _translated(config: Mapping[str, Any]) -> dict[str, Any]:
    """With our names for τ-bench's options."""
    given = {key: value for key, value in config.items() if value is not None}
    if (strategy := given.pop("user_strategy", "llm")) != "llm":
        raise BadRequest(f"The user_strategy {one_line(strategy, 50)!r} is not on offer. There is: llm.")
    if "env" in given:
        given["env"] = f"tau/{str(given['env']).strip()}"
    if "user_model" in given and (provider := given.pop("user_provider", None)):
        given["user_model"] = f"{provider}/{str(given['user_model']).removeprefix(f'{provider}/')}"
    for old, new in (("env", "benchmark"), ("task_split", "split"), ("user_model", "user_llm")):
        if old in given and given.setdefault(new, given[old]) != given.pop(old):
            raise BadRequest(f"The settings {old} and {new} disagree. Give only one of them.")
    return given
