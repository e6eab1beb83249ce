"""What a participant reads in the `text` dialect.

Published agents split the first message on the four markers, so those are the official τ² agent's, byte
for byte, and in its order.
"""

import json
from collections.abc import Sequence

from green_agent.core.session import ToolSchema
from green_agent.core.trial import Step

TOOLS_MARKER = "Here's a list of tools you can use"
RESPOND_MARKER = "Additionally, you can respond"
FORMAT_MARKER = "Please respond in JSON format."
MESSAGES_MARKER = "Now here are the user messages:"

RESPOND = "respond"
_RESPOND_SCHEMA = {
    "type": "function",
    "function": {
        "name": RESPOND,
        "description": "Say something to the user.",
        "parameters": {
            "properties": {"content": {"description": "Your words.", "title": "Content", "type": "string"}},
            "required": ["content"],
            "title": "parameters",
            "type": "object",
        },
    },
}
_AFTER_TOOLS = f"""\
{RESPOND_MARKER} to the user with the following call:

{json.dumps(_RESPOND_SCHEMA, indent=2)}


{FORMAT_MARKER}
Send one object with two keys: "name", the function to call, and "arguments", an object with its arguments.
Take one action in each turn: call a tool or respond to the user, not both.
The next message that you get is the tool's output or the user's answer.

Two example replies:
{{"name": "name_of_a_tool", "arguments": {{"name_of_a_parameter": "its value"}}}}

{{"name": "{RESPOND}", "arguments": {{"content": "What can I do for you?"}}}}
"""


class Briefings:
    """Writing a tool list out costs more than playing a short trial, so a run does it once for each list."""

    MOST_KEPT = 32

    def __init__(self) -> None:
        # Holding the list keeps its id from being given to another.
        self._written: dict[int, tuple[Sequence[ToolSchema], str]] = {}

    def write(self, instructions: str, tools: Sequence[ToolSchema]) -> str:
        if not tools:
            return instructions
        if id(tools) not in self._written:
            if len(self._written) >= self.MOST_KEPT:
                self._written.clear()
            self._written[id(tools)] = tools, json.dumps(tools, indent=2)
        listing = self._written[id(tools)][1]
        heading = f"{TOOLS_MARKER} (you can use at most one tool at a time):"
        return f"{instructions}\n\n{heading}\n{listing}\n\n{_AFTER_TOOLS}\n\n{MESSAGES_MARKER}"


def render(heard: Sequence[Step]) -> str:
    """Raw speech and raw tool output. Several calls' results form one JSON array of strings."""
    lines = []
    for step in heard:
        results = [call.result or "" for call in step.calls]
        lines.append(json.dumps(results) if len(results) > 1 else results[0] if results else step.text or "")
    return "\n".join(lines)
