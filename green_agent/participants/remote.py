"""A participant behind a URL, as a benchmark sees it."""

import dataclasses
from collections.abc import Sequence

from green_agent.core.session import Move
from green_agent.core.trial import Step
from green_agent.participants.actions import read_move
from green_agent.participants.conversation import Conversation
from green_agent.participants.prompt import render


class RemoteParticipant:
    def __init__(self, conversation: Conversation, briefing: str, *, has_tools: bool) -> None:
        self.briefing = briefing
        self._conversation = conversation
        self._has_tools = has_tools
        self._unsent = f"{briefing}\n" if briefing else ""

    async def move(self, heard: Sequence[Step]) -> Move:
        opening, self._unsent = self._unsent, ""
        reply = await self._conversation.send(opening + render(heard))
        move = read_move(reply.parts) if self._has_tools else Move(text="\n".join(reply.parts))
        return dataclasses.replace(move, usage=reply.usage)
