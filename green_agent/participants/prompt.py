"""What a participant reads, in each way of delivering tools.

Published agents split the first message on its markers. Those of `text` are the official τ² agent's, and
those of `tagged` the agentify example's, byte for byte and in their order.
"""

import json
from collections.abc import Sequence

from green_agent.core.session import ToolSchema
from green_agent.core.trial import File, Step

TOOLS_MARKER = "Here's a list of tools you can use"
RESPOND_MARKER = "Additionally, you can respond"
FORMAT_MARKER = "Please respond in JSON format."
MESSAGES_MARKER = "Now here are the user messages:"
SPEECH_TAG = "User message:"
RESULT_TAG = "Tool call result:"
CHANGE_MARKER = "Your tools have changed."
MCP_MARKER = "Your tools are on this MCP server (streamable HTTP):"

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
_ONE_ACTION = "Take one action in each turn: call a tool or respond to the user, not both."
_SEVERAL_ACTIONS = """\
To make several calls at once, send a JSON list of such objects. Their outputs come back as one JSON list.
In each turn, call tools or respond to the user, not both."""
_TEXT_RULES = f"""\

{RESPOND_MARKER} to the user with the following call:

{json.dumps(_RESPOND_SCHEMA, indent=2)}


{FORMAT_MARKER}
Send one object with two keys: "name", the function to call, and "arguments", an object with its arguments.
HOW_MANY
The next message that you get is the tool's output or the user's answer.

Two example replies:
{{"name": "name_of_a_tool", "arguments": {{"name_of_a_parameter": "its value"}}}}

{{"name": "{RESPOND}", "arguments": {{"content": "What can I do for you?"}}}}


{MESSAGES_MARKER}"""
_TAGGED_RULES = f"""\
Reply with one JSON object, between <json> and </json>. It has two keys: "name", the tool to call, and "kwargs", \
an object with its arguments.
To speak to the user, the name is "{RESPOND}" and the kwargs are {{"content": "your words"}}.
HOW_MANY

What the user says and what the tools return will follow."""
_MCP_RULES = f"""\
Call them there while you work on a message, as often as you need. Your reply goes to the user as it is, \
and ends your turn.

{MESSAGES_MARKER}"""


class Dialect:
    """How one run words its messages."""

    MOST_KEPT = 32

    def __init__(self, *, tagged: bool = False) -> None:
        self._tagged = tagged
        # Holding the list keeps its id from being given to another.
        self._listings: dict[int, tuple[Sequence[ToolSchema], str]] = {}

    def offer(self, tools: Sequence[ToolSchema], *, several_calls: bool) -> str:
        limit = "you can use several tools at a time" if several_calls else "you can use at most one tool at a time"
        rules = _TAGGED_RULES if self._tagged else _TEXT_RULES
        rules = rules.replace("HOW_MANY", _SEVERAL_ACTIONS if several_calls else _ONE_ACTION)
        return f"{TOOLS_MARKER} ({limit}):\n{self._listing(tools)}\n{rules}"

    def change(self, tools: Sequence[ToolSchema]) -> str:
        """With none of the first message's markers, which some agents take for the start of a new task."""
        return f"{CHANGE_MARKER} From now on they are:\n{self._listing(tools)}\n"

    def render(self, heard: Sequence[Step], role: str, *, first: bool) -> str:
        if not self._tagged:
            return render(heard)
        if first and len(heard) > 1 and heard[0].actor == role and not heard[0].calls:
            heard = heard[1:]  # This dialect has no stock greeting.
        gap = " " if first else "\n"
        tags = (RESULT_TAG if s.calls else "Your message:" if s.actor == role else SPEECH_TAG for s in heard)
        return "\n".join(f"{tag}{gap}{render([step])}" for tag, step in zip(tags, heard, strict=True))

    def _listing(self, tools: Sequence[ToolSchema]) -> str:
        """Writing a tool list out costs more than playing a short trial, so a run does it once for each list."""
        if id(tools) not in self._listings:
            if len(self._listings) >= self.MOST_KEPT:
                self._listings.clear()
            self._listings[id(tools)] = tools, json.dumps(tools, indent=2)
        return self._listings[id(tools)][1]


def mcp_offer(url: str) -> str:
    return f"{MCP_MARKER} {url}\n{_MCP_RULES}"


def render(heard: Sequence[Step]) -> str:
    """Raw speech and raw tool output. Several calls' results form one JSON array of strings."""
    lines = []
    for step in heard:
        results = [call.result or "" for call in step.calls]
        lines.append(json.dumps(results) if len(results) > 1 else results[0] if results else step.text or "")
    return "\n".join(lines)


def attachments(heard: Sequence[Step]) -> list[File]:
    """What comes with speech, and what calls returned."""
    return [file for step in heard for source in step.calls or [step] for file in source.files]
