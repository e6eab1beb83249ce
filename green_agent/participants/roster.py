"""A run's participants, and the conversations that one trial has with them."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

import httpx

from green_agent.core.run import Entrant
from green_agent.core.session import Assignment, Participant
from green_agent.core.settings import Settings
from green_agent.deployment import Deployment
from green_agent.participants.card import Endpoint, discover
from green_agent.participants.conversation import Conversation
from green_agent.participants.http import open_client
from green_agent.participants.prompt import Briefings
from green_agent.participants.remote import RemoteParticipant


@dataclass(frozen=True)
class Roster:
    client: httpx.AsyncClient
    endpoints: Mapping[str, Endpoint]
    settings: Settings
    briefings: Briefings = field(default_factory=Briefings)

    @property
    def entrants(self) -> dict[str, Entrant]:
        return {role: endpoint.entrant for role, endpoint in self.endpoints.items()}

    @contextlib.asynccontextmanager
    async def sitting(self) -> AsyncIterator["Sitting"]:
        yield Sitting(self)


@dataclass(frozen=True)
class Sitting:
    """The conversations of one trial."""

    roster: Roster
    _conversations: list[Conversation] = field(default_factory=list)

    @property
    def begun(self) -> bool:
        """Whether any participant may have read a message."""
        return any(conversation.begun for conversation in self._conversations)

    def connect(self, assignment: Assignment) -> Participant:
        roster, tools = self.roster, assignment.tools.schemas if assignment.tools else ()
        conversation = Conversation(roster.client, roster.endpoints[assignment.role], roster.settings.turn_timeout)
        self._conversations.append(conversation)
        briefing = roster.briefings.write(assignment.instructions, tools)
        return RemoteParticipant(conversation, briefing, has_tools=bool(tools))


@contextlib.asynccontextmanager
async def reach(urls: Mapping[str, str], settings: Settings, deployment: Deployment) -> AsyncIterator[Roster]:
    """Raises `BadRequest` unless every participant answers."""
    async with open_client() as client:
        yield Roster(client, {role: await discover(client, url) for role, url in urls.items()}, settings)
