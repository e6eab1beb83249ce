"""A run's participants, and the conversations that one trial has with them."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

import aiohttp

from green_agent.core.run import Entrant
from green_agent.core.session import Assignment, Participant
from green_agent.core.settings import Settings
from green_agent.deployment import Deployment
from green_agent.participants.addresses import Tokens, parse_url
from green_agent.participants.card import Endpoint, discover
from green_agent.participants.conversation import Conversation
from green_agent.participants.endpoints import ToolServer, tool_server
from green_agent.participants.http import open_session
from green_agent.participants.over_mcp import McpParticipant
from green_agent.participants.prompt import Dialect
from green_agent.participants.remote import RemoteParticipant
from green_agent.participants.turnstile import Turnstile


@dataclass(frozen=True)
class Roster:
    session: aiohttp.ClientSession
    endpoints: Mapping[str, Endpoint]
    settings: Settings
    dialect: Dialect
    tool_server: ToolServer | None
    turnstile: Turnstile = field(default_factory=Turnstile)

    @property
    def entrants(self) -> dict[str, Entrant]:
        return {role: endpoint.entrant for role, endpoint in self.endpoints.items()}

    @contextlib.asynccontextmanager
    async def sitting(self) -> AsyncIterator["Sitting"]:
        await self.turnstile.wait()
        async with contextlib.AsyncExitStack() as clean_up:
            yield Sitting(self, clean_up)


@dataclass(frozen=True)
class Sitting:
    """The conversations of one trial."""

    roster: Roster
    _clean_up: contextlib.AsyncExitStack
    _conversations: list[Conversation] = field(default_factory=list)

    @property
    def begun(self) -> bool:
        """Whether any participant may have read a message."""
        return any(conversation.begun for conversation in self._conversations)

    def connect(self, assignment: Assignment) -> Participant:
        roster = self.roster
        conversation = Conversation(roster.session, roster.endpoints[assignment.role], roster.settings.turn_timeout)
        self._conversations.append(conversation)
        if roster.tool_server and assignment.tools:
            participant = McpParticipant(conversation, assignment, roster.tool_server.base_url)
            roster.tool_server.offer(participant, self._clean_up)
            return participant
        return RemoteParticipant(conversation, assignment, roster.dialect, roster.turnstile)


@contextlib.asynccontextmanager
async def reach(urls: Mapping[str, str], settings: Settings, deployment: Deployment) -> AsyncIterator[Roster]:
    """Raises `BadRequest` unless every participant answers."""
    tokens = Tokens()
    async with open_session(deployment.participant_hosts, tokens) as session, contextlib.AsyncExitStack() as stack:
        endpoints = {role: await discover(session, url) for role, url in urls.items()}
        for endpoint in endpoints.values():
            endpoint.token = tokens.for_url(endpoint.route.url)
        server = None
        if settings.tool_delivery == "mcp" and not deployment.temporal:
            server = await stack.enter_async_context(tool_server(deployment, map(parse_url, urls.values())))
        yield Roster(session, endpoints, settings, Dialect(tagged=settings.tool_delivery == "tagged"), server)
