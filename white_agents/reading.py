"""Taking a green agent's messages apart, whichever way it delivers tools."""

import json
from dataclasses import dataclass
from typing import Any

from green_agent.participants import prompt


@dataclass(frozen=True)
class Heard:
    said: str
    """The user's words, or what a tool returned."""
    policy: str = ""
    tools: list[dict[str, Any]] | None = None
    mcp_url: str | None = None


class Reader:
    """Reads the messages of one context."""

    def __init__(self) -> None:
        self.tagged = False
        self._briefed = False

    def read(self, message: str) -> Heard:
        if not self._briefed and (briefing := self._briefing(message)):
            self._briefed = True
            return briefing
        tools = None
        if message.startswith(prompt.CHANGE_MARKER):
            _, _, message = message.partition("\n")
            if message.startswith("["):
                tools, end = json.JSONDecoder().raw_decode(message)
                message = message[end:].lstrip("\n")
        return Heard(self._untagged(message), tools=tools)

    def _briefing(self, message: str) -> Heard | None:
        policy, marker, rest = message.partition(prompt.TOOLS_MARKER)
        if marker:
            tools, end = json.JSONDecoder().raw_decode(rest, rest.index("["))
            self.tagged = prompt.MESSAGES_MARKER not in rest[end:]
            said = rest[end:].partition(prompt.SPEECH_TAG if self.tagged else prompt.MESSAGES_MARKER)[2]
            return Heard(said.strip(), policy.strip(), tools)
        policy, marker, rest = message.partition(prompt.MCP_MARKER)
        said = rest.partition(prompt.MESSAGES_MARKER)[2]
        return Heard(said.strip(), policy.strip(), mcp_url=rest.split()[0]) if marker else None

    def _untagged(self, message: str) -> str:
        tags = f"{prompt.SPEECH_TAG}\n", f"{prompt.RESULT_TAG}\n"
        return message.partition("\n")[2] if self.tagged and message.startswith(tags) else message
