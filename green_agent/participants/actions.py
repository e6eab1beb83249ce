"""Reading speech and tool calls out of a participant's reply."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from green_agent.core.session import Move
from green_agent.core.trial import Call
from green_agent.participants.prompt import RESPOND

MAX_CALLS = 256
MAX_DEPTH = 64


def read_move(parts: Sequence[str]) -> Move:
    """Actions are JSON: bare, fenced or in `<json>` tags. Everything else is speech."""
    whole = "\n".join(parts)
    calls = [call for part in parts for call in _actions(part)]
    if not calls:
        return Move(text=whole)
    if len(calls) > MAX_CALLS:
        return Move(raw=whole)
    speech = [call.arguments["content"] for call in calls if call.name == RESPOND]
    tool_calls = tuple(call for call in calls if call.name != RESPOND)
    return Move(text="\n".join(speech) if speech else None, calls=tool_calls, raw=whole)


def _actions(text: str) -> list[Call]:
    for candidate in _candidates(text.strip()):
        value = _json(candidate)
        calls = [_call(item) for item in (value if isinstance(value, list) else [value])]
        if calls and all(calls):
            return [call for call in calls if call]
    return []


def _candidates(text: str) -> Iterator[str]:
    yield text
    # Up to the last closer, since the action's own strings may hold one.
    for opener, closer in (("<json>", "</json>"), ("```", "```")):
        inside = text.partition(opener)[2].rpartition(closer)[0]
        yield inside[4:] if inside[:4].lower() == "json" else inside


def _json(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return from_json(text, allow_inf_nan=False)
    return None


def _call(item: Any) -> Call | None:
    if not isinstance(item, dict) or not isinstance(name := item.get("name"), str):
        return None
    if len(item) > 1 and "arguments" not in item and "kwargs" not in item:
        return None  # Some record that has a name.
    arguments = item.get("arguments", item.get("kwargs")) or {}
    if isinstance(arguments, str):  # As OpenAI's API delivers them.
        arguments = _json(arguments)
    if not isinstance(arguments, dict) or _too_deep(arguments, MAX_DEPTH):
        return None
    if name == RESPOND and not isinstance(arguments.get("content"), str):
        return None
    return Call(name=name, arguments=arguments)


def _too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_too_deep(child, levels - 1) for child in children)
