"""A participant that calls its tools over MCP. Each call becomes a move, so a benchmark sees no difference."""

import asyncio
import secrets
from collections import deque
from collections.abc import Sequence

from green_agent.core.session import Assignment, Move, ToolSchema
from green_agent.core.trial import Call, Step
from green_agent.participants.actions import MAX_CALLS, MAX_DEPTH, read_move, too_deep
from green_agent.participants.conversation import Conversation, Reply
from green_agent.participants.prompt import CHANGE_MARKER, attachments, mcp_offer, render

OVER = "The conversation is over. Make no more calls."


class McpParticipant:
    def __init__(self, conversation: Conversation, assignment: Assignment, base_url: str) -> None:
        self.secret = secrets.token_urlsafe(24)
        self._conversation, self._assignment = conversation, assignment
        self._url = f"{base_url}/{self.secret}"
        self._announced: Sequence[ToolSchema] | None = None
        self._reply: asyncio.Task[Reply] | None = None
        self._waiting: deque[tuple[Call, asyncio.Future[Call]]] = deque()
        self._running: tuple[Call, asyncio.Future[Call]] | None = None
        self._news = asyncio.Event()
        self.briefing = self._briefing(f"{base_url}/…")

    @property
    def schemas(self) -> Sequence[ToolSchema]:
        return self._assignment.tools.schemas if self._assignment.tools else ()

    async def call(self, call: Call) -> Call:
        """From the endpoint. It returns once the benchmark has run and recorded the call."""
        if not self._reply or self._reply.done():
            return call.returned("Error: tools can be called only while you work on a message.", error=True)
        if len(self._waiting) >= MAX_CALLS or too_deep(call.arguments, MAX_DEPTH):
            return call.returned("Error: too many calls at once, or arguments nested too deeply.", error=True)
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((call, result))
        self._news.set()
        answered: Call = await asyncio.shield(result)
        return answered

    async def move(self, heard: Sequence[Step]) -> Move:
        if self._running:
            (_, result), self._running = self._running, None
            result.set_result(heard[0].calls[0])
        else:
            self._reply = asyncio.create_task(self._conversation.send(self._message(heard), attachments(heard)))
            self._reply.add_done_callback(lambda reply: self._news.set())
        assert self._reply
        async with self._conversation.turn():
            while not (self._waiting or self._reply.done()):
                self._news.clear()
                await self._news.wait()
            if self._waiting:
                self._conversation.count(len((call := self._waiting[0][0]).model_dump_json()))
                self._running = self._waiting.popleft()
                return Move(calls=(call,))
            reply = self._reply.result()
        spoken = read_move(reply.parts)  # An agent that also plays the text dialect wraps its words in `respond`.
        return Move("\n".join(reply.parts) if spoken.calls else spoken.text, (), reply.files, spoken.raw, reply.usage)

    async def close(self) -> None:
        for call, result in filter(None, (self._running, *self._waiting)):
            result.set_result(call.returned(OVER))
        if self._reply:
            self._reply.cancel()
            await asyncio.gather(self._reply, return_exceptions=True)

    def _message(self, heard: Sequence[Step]) -> str:
        earlier, self._announced = self._announced, self.schemas
        if earlier is None:
            return f"{self._briefing(self._url)}\n{render(heard)}"
        changed = earlier is not self._announced and list(earlier) != list(self._announced)
        return f"{CHANGE_MARKER} List them again.\n" * changed + render(heard)

    def _briefing(self, url: str) -> str:
        return "\n\n".join(filter(None, (self._assignment.instructions, mcp_offer(url))))
