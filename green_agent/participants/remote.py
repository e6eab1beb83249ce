"""A participant that makes its calls in its replies, as a benchmark sees it."""

from collections.abc import Sequence

from green_agent.core.session import Assignment, Move
from green_agent.core.trial import Step
from green_agent.participants.actions import read_move
from green_agent.participants.conversation import Conversation
from green_agent.participants.prompt import Dialect, attachments, render
from green_agent.participants.turnstile import Turnstile


class RemoteParticipant:
    """Until it has tools it gets plain text, and all that it says is speech."""

    def __init__(
        self, conversation: Conversation, assignment: Assignment, dialect: Dialect, turnstile: Turnstile
    ) -> None:
        self._conversation = conversation
        self._assignment = assignment
        self._dialect = dialect
        self._turnstile = turnstile
        self._announced = assignment.tools.schemas if assignment.tools else ()
        self._knows_format = bool(self._announced)
        self._first = True
        offer = dialect.offer(self._announced, several_calls=assignment.several_calls) if self._announced else ""
        self.briefing = "\n\n".join(filter(None, (assignment.instructions, offer)))

    async def move(self, heard: Sequence[Step]) -> Move:
        async with self._conversation.turn():
            reply = await self._conversation.send(self._message(heard), attachments(heard))
        await self._turnstile.wait()
        move = read_move(reply.parts) if self._knows_format else Move(text="\n".join(reply.parts))
        return Move(move.text, move.calls, reply.files, move.raw, reply.usage)

    def _message(self, heard: Sequence[Step]) -> str:
        first, self._first = self._first, False
        before = [self.briefing if first else "", self._news_of_tools()]
        said = self._dialect.render(heard, self._assignment.role, first=first) if self._knows_format else render(heard)
        return "\n".join([*filter(None, before), said])

    def _news_of_tools(self) -> str:
        tools = self._assignment.tools.schemas if self._assignment.tools else ()
        if tools is self._announced or list(tools) == list(self._announced):
            return ""
        self._announced = tools
        if self._knows_format:
            return self._dialect.change(tools)
        self._knows_format = True
        return self._dialect.offer(tools, several_calls=self._assignment.several_calls)
