"""One A2A context with a participant. Its failures get their blame here."""

import asyncio
import contextlib
import itertools
import time
import uuid
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, Field, ValidationError

from green_agent.core.errors import (
    ParticipantFault,
    ParticipantGone,
    ParticipantMisconfigured,
    ParticipantUnavailable,
    one_line,
)
from green_agent.core.trial import Usage
from green_agent.participants import wire
from green_agent.participants.card import Endpoint, public
from green_agent.participants.http import cause_of, never_connected, read_body

GONE_AFTER_SECONDS = 30  # What the platform gives an agent to start.
BUSY_STATUSES = (429, 503)
WRONG_DOOR_STATUSES = (401, 403, 404, 405)


class _ReportedUsage(BaseModel):
    input_tokens: int | None = Field(None, ge=0, lt=10**12)
    output_tokens: int | None = Field(None, ge=0, lt=10**12)
    cost: float | None = Field(None, ge=0, lt=10**12)


@dataclass(frozen=True, slots=True)
class Reply:
    parts: list[str]
    usage: Usage | None


class Conversation:
    def __init__(self, client: httpx.AsyncClient, endpoint: Endpoint, turn_timeout: float) -> None:
        self._client = client
        self._endpoint = endpoint
        self._turn_timeout = turn_timeout
        # Chosen by us, so that an agent which never names its context still keeps one, and a new one.
        self._context_id = str(uuid.uuid4())
        self._open_task_id: str | None = None
        self._earlier_artifacts: list[wire.Content] = []
        self._turned_away: ParticipantUnavailable | None = None
        self.begun = False
        """Whether any message may have been read."""

    async def send(self, text: str) -> Reply:
        v1 = self._endpoint.speaks_v1
        params = wire.message(text, v1=v1, context_id=self._context_id, task_id=self._open_task_id)
        try:
            async with asyncio.timeout(self._turn_timeout):
                event = await self._call(wire.request("message/send", params, v1=v1))
                for polls in itertools.count():
                    if event.state not in ("submitted", "working"):
                        break
                    await asyncio.sleep(_back_off(polls, longest=1))
                    event = await self._call(wire.request("tasks/get", {"id": event.id}, v1=v1))
        except TimeoutError:
            if self._turned_away:
                raise self._turned_away from None
            self.begun = True
            raise ParticipantFault(f"no reply within {self._turn_timeout:g} s") from None
        self._context_id = event.context_id or self._context_id
        if event.state not in (None, "completed", "input-required"):
            unready = event.state == "auth-required" and not self._endpoint.has_answered
            fault = ParticipantMisconfigured if unready else ParticipantFault
            raise fault(one_line(f"its task ended as {event.state}. {event.status_text}"))
        self._endpoint.has_answered = True
        earlier = self._earlier_artifacts if event.id == self._open_task_id else []
        self._open_task_id = event.id if event.state == "input-required" else None
        self._earlier_artifacts = event.artifacts or []
        return _reply(event, earlier)

    async def _call(self, request: wire.Request) -> wire.Event:
        """Send again only what was surely not handled: otherwise crashing would buy a second attempt."""
        started = time.monotonic()
        attempt = 0
        while True:
            self._turned_away = None
            try:
                return await self._post(request)
            except ParticipantMisconfigured:
                raise
            except ParticipantUnavailable as refusal:
                self._turned_away = refusal
                if isinstance(refusal, ParticipantGone) and time.monotonic() - started > GONE_AFTER_SECONDS:
                    raise
            await asyncio.sleep(_back_off(attempt, longest=5))
            attempt += 1

    async def _post(self, request: wire.Request) -> wire.Event:
        try:
            async with self._client.stream(
                "POST", self._endpoint.url, json=request.body, headers=request.headers, follow_redirects=True
            ) as response:
                if response.status_code in BUSY_STATUSES:
                    raise ParticipantUnavailable(f"it kept answering HTTP {response.status_code}")
                self.begun = True
                if response.status_code in WRONG_DOOR_STATUSES and not self._endpoint.has_answered:
                    raise ParticipantMisconfigured(f"HTTP {response.status_code} from {public(self._endpoint.url)}")
                if not response.is_success:
                    raise ParticipantFault(f"HTTP {response.status_code}")
                return wire.read_event(await read_body(response))
        except ParticipantFault:
            raise
        except Exception as error:  # Not all of aiohttp's errors for a malformed reply become httpx's.
            if never_connected(error):
                raise ParticipantGone("it no longer accepts connections") from None
            self.begun = True
            raise ParticipantFault(f"the connection broke: {cause_of(error)}") from None


def _back_off(attempt: int, longest: float) -> float:
    return min(0.05 * 2.0 ** min(attempt, 10), longest)


def _reply(event: wire.Event, earlier: list[wire.Content]) -> Reply:
    """A task's answer is in its new artifacts, or else in its status. Its history holds only progress notes."""
    status = [event.status.message] if event.status and event.status.message else []
    artifacts = event.artifacts or []
    news = [artifact for artifact in artifacts if artifact not in earlier]
    choices = [event], news + (status if event.state == "input-required" else []), status, artifacts[-1:]
    parts = next(filter(None, ([text for c in choice for text in c.texts()] for choice in choices)), [])
    for content in (event, *status, *news):
        if content.metadata and "usage" in content.metadata:
            with contextlib.suppress(ValidationError):
                return Reply(parts, Usage(**vars(_ReportedUsage.model_validate(content.metadata["usage"]))))
    return Reply(parts, None)
