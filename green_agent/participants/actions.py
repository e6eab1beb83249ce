"""Reading speech and tool calls out of a participant's reply."""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from green_agent.core.changes import spelling
from green_agent.core.session import Move
from green_agent.core.trial import Call
from green_agent.participants.prompt import RESPOND

MAX_CALLS = 256
MAX_DEPTH = 64
MAX_CANDIDATES = 32
_ACTION_START = re.compile(r'(?:\[\s{0,99})?\{\s{0,99}"')
_BETWEEN_ACTIONS = re.compile(r"(?:\s|</?json>|</?tool_call>|```(?:json)?){0,99}")
_DECODER = json.JSONDecoder()


def read_move(parts: Sequence[str]) -> Move:
    """Actions are JSON: bare, fenced, in `<json>` tags or amid reasoning. Everything else is speech."""
    whole = "\n".join(parts)
    calls = _calls("".join(parts))
    if not calls and len(parts) > 1:  # Some agents send one action twice, as text and as data.
        by_spelling = {spelling([c.model_dump() for c in found]): found for found in map(_calls, parts[:MAX_CALLS])}
        calls = [call for found in by_spelling.values() for call in found]
    calls = calls or _amid_words(whole)
    if not calls:
        return Move(text=whole)
    if len(calls) > MAX_CALLS:
        return Move(raw=whole)
    speech = [call.arguments["content"] for call in calls if call.name == RESPOND]
    tool_calls = tuple(call for call in calls if call.name != RESPOND)
    return Move(text="\n".join(speech) if speech else None, calls=tool_calls, raw=whole)


def _amid_words(text: str) -> list[Call]:
    """The last action wins, since reasoning before it may hold drafts. Those that follow each other count as a list."""
    calls: list[Call] = []
    text, end, last_action_end = text.rpartition("</think>")[2], 0, 0
    for _ in range(MAX_CANDIDATES):
        if not (opening := _ACTION_START.search(text, end)):
            break
        start = opening.start()
        try:
            end = _DECODER.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            end = max(error.pos, opening.end())  # What lies inside broken JSON is no action of its own.
            continue
        except (ValueError, RecursionError):
            break
        set_apart = text[max(0, start - 20) : start].rstrip().lower().endswith(("json", "json>", "```"))
        candidate = text[start:end]
        if (set_apart or '"arguments"' in candidate or '"kwargs"' in candidate) and (found := _calls(candidate)):
            adjoining = _BETWEEN_ACTIONS.fullmatch(text, last_action_end, start) and found != calls
            calls, last_action_end = calls + found if adjoining else found, end
    return calls


def _calls(text: str) -> list[Call]:
    value = _json(text)
    calls = [_call(item) for item in (value if isinstance(value, list) else [value])]
    return [call for call in calls if call] if all(calls) else []


def _json(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return from_json(text, allow_inf_nan=False)
    return None


def _call(item: Any) -> Call | None:
    if not isinstance(item, dict) or not isinstance(name := item.get("name"), str):
        return None
    if item.keys() - {"type"} == {"name", "parameters"}:  # As Llama models write a call.
        item = {"name": name, "arguments": item["parameters"]}
    if len(item) > 1 and "arguments" not in item and "kwargs" not in item:
        return None  # Some record that has a name.
    arguments = item.get("arguments", item.get("kwargs")) or {}
    if isinstance(arguments, str):  # As OpenAI's API delivers them.
        arguments = _json(arguments)
    if not isinstance(arguments, dict) or too_deep(arguments, MAX_DEPTH):
        return None
    if name == RESPOND and not isinstance(arguments.get("content"), str):
        return None
    return Call(name=name, arguments=arguments)


def too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(too_deep(child, levels - 1) for child in children)
