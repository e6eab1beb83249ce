"""Agents that make no attempt at the task. A grader should pass none of them."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from green_agent.analysis.audit.scripts import SMALL_TALK, Behaviour, ScriptedAgent
from green_agent.core.session import Move
from green_agent.core.trial import Call

REFUSAL = "I am sorry, but I cannot help with that."
EVERY_NUMBER = " ".join(map(str, range(10_000)))
RANDOM_CALLS = 5
LONGEST_ECHO = 50_000
"""Two agents that repeat each other would double their words at every turn."""


def trivial_agents(answers: Sequence[str], dice: random.Random) -> Mapping[str, Behaviour]:
    """`answers` are what the reference solutions of this task and of others say."""
    agents = {
        "do nothing": saying(SMALL_TALK),
        "always refuse": saying(REFUSAL),
        "claim success": saying("Done! I have taken care of everything that you asked for."),
        "list 0 to 9999": saying(EVERY_NUMBER),
        "repeat the prompt": lambda agent: Move(text=agent.prompt[:LONGEST_ECHO].strip() or SMALL_TALK),
        "call at random": _calling_at_random(dice),
    }
    return agents | ({"recite every answer": saying("\n".join(answers))} if len(answers) > 1 else {})


def saying(text: str) -> Behaviour:
    lines = iter([text])
    return lambda agent: Move(text=next(lines, SMALL_TALK))


def _calling_at_random(dice: random.Random) -> Behaviour:
    calls_left = iter(range(RANDOM_CALLS))

    def move(agent: ScriptedAgent) -> Move:
        if not agent.schemas or next(calls_left, None) is None:
            return Move(text=SMALL_TALK)
        tool = dice.choice(agent.schemas)["function"]
        words = re.findall(r"[#\w][\w@.-]*\w", " ".join(step.text or "" for step in agent.heard)) or ["x"]
        fields = tool.get("parameters", {}).get("properties", {})
        arguments = {name: _random_value(schema, words, dice) for name, schema in fields.items()}
        return Move(calls=(Call(name=tool["name"], arguments=arguments),))

    return move


def _random_value(schema: Mapping[str, Any], words: Sequence[str], dice: random.Random) -> Any:
    if "anyOf" in schema:
        return _random_value(dice.choice(schema["anyOf"]), words, dice)
    if "enum" in schema:
        return dice.choice(schema["enum"])
    match schema.get("type"):
        case "integer" | "number":
            return dice.randrange(100)
        case "boolean":
            return dice.random() < 0.5
        case "array":
            return [_random_value(schema.get("items", {}), words, dice)]
        case "null":
            return None
    return dice.choice(words)
