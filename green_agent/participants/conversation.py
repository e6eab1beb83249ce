"""One A2A context with a participant. Its failures get their blame here."""

import asyncio
import contextlib
import itertools
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from green_agent.core.errors import (
    ParticipantFault,
    ParticipantGone,
    ParticipantMisconfigured,
    ParticipantUnavailable,
    one_line,
)
from green_agent.core.trial import File, Usage
from green_agent.participants import wire
from green_agent.participants.addresses import public, remedy_for
from green_agent.participants.card import Endpoint, Route, has_card
from green_agent.participants.exchange import UNFINISHED, HttpError, events, outcome
from green_agent.participants.http import cause_of, never_connected, was_refused

GONE_AFTER_SECONDS = 30  # What the platform gives an agent to start.
MAX_TRIAL_BYTES = 64 * 2**20
BUSY_STATUSES = (429, 503)
PROXY_STATUSES = (404, 502, 504)
WRONG_DOOR_STATUSES = (401, 403, 404, 405, 501)
# An invalid request, an unknown method, an unsupported operation, an unsupported version.
WRONG_METHOD_CODES = (-32600, -32601, -32004, -32009)


class _ReportedUsage(BaseModel):
    input_tokens: int | None = Field(None, ge=0, lt=10**12)
    output_tokens: int | None = Field(None, ge=0, lt=10**12)
    cost: float | None = Field(None, ge=0, lt=10**12)


def reported_usage(metadata: Any) -> Usage | None:
    if metadata and "usage" in metadata:
        with contextlib.suppress(ValidationError):
            return Usage(**vars(_ReportedUsage.model_validate(metadata["usage"])))
    return None


@dataclass(frozen=True, slots=True)
class Reply:
    parts: list[str]
    files: tuple[File, ...]
    usage: Usage | None


class _WrongRoute(ParticipantFault):
    """The message was turned away unread, and another route may take it."""

    def __init__(self, complaint: str, *, whole_url: bool) -> None:
        super().__init__(complaint)
        self.whole_url = whole_url


class Conversation:
    def __init__(self, session: aiohttp.ClientSession, endpoint: Endpoint, turn_timeout: float) -> None:
        self._session = session
        self._endpoint = endpoint
        self._turn_timeout = turn_timeout
        # Chosen by us, so that an agent which never names its context still keeps one, and a new one.
        self._context_id = str(uuid.uuid4())
        self._open_task_id: str | None = None
        self._earlier_artifacts: list[wire.Content] = []
        self._turned_away: ParticipantUnavailable | None = None
        self._received = 0
        self.begun = False
        """Whether any message may have been read."""

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The deadline for one move. It is apart from `send`, since over MCP one message brings many moves."""
        try:
            async with asyncio.timeout(self._turn_timeout):
                yield
        except TimeoutError:
            if self._turned_away:
                raise self._turned_away from None
            self.begun = True
            raise ParticipantFault(f"no reply within {self._turn_timeout:g} s") from None
        except ParticipantFault as fault:
            fault.args = (self._endpoint.without_secrets(str(fault)),)
            raise

    def count(self, size: int) -> None:
        """All that a participant sends stays in the trial's record."""
        self.begun = True
        self._received += size
        if self._received > MAX_TRIAL_BYTES:
            raise ParticipantFault(f"its replies in one trial add up to over {MAX_TRIAL_BYTES // 2**20} MB")

    async def send(self, text: str, files: Sequence[File] = ()) -> Reply:
        route, event = await self._deliver(text, files)
        task_id = event.id or event.task_id
        for polls in itertools.count():
            if event.state not in UNFINISHED:
                break
            await asyncio.sleep(_back_off(polls, longest=1))
            event = await self._call(route, wire.request("tasks/get", {"id": task_id}, v1=route.v1))
        self._context_id = event.context_id or self._context_id
        if event.state not in (None, "completed", "input-required"):
            unready = event.state == "auth-required" and not self._endpoint.has_answered
            fault = ParticipantMisconfigured if unready else ParticipantFault
            raise fault(one_line(f"its task ended as {event.state}. {event.status_text}"))
        self._endpoint.has_answered = True
        earlier = self._earlier_artifacts if task_id == self._open_task_id else []
        self._open_task_id = task_id if event.state == "input-required" else None
        self._earlier_artifacts = event.artifacts or []
        reply = _reply(event, earlier)
        self.count(sum(map(len, reply.parts)) + sum(len(file.content) for file in reply.files))
        return reply

    async def _deliver(self, text: str, files: Sequence[File]) -> tuple[Route, wire.Event]:
        endpoint, routes = self._endpoint, self._endpoint.routes
        complaints: dict[object, str] = {}
        while routes:
            route, *routes = routes
            params = wire.message(text, files, v1=route.v1, context_id=self._context_id, task_id=self._open_task_id)
            request = wire.request("message/stream" if route.streamed else "message/send", params, v1=route.v1)
            try:
                event = await self._call(route, request, guessing=True)
            except _WrongRoute as wrong:
                complaints.setdefault(route.url, str(wrong))
                routes = [other for other in routes if other.url != route.url or not wrong.whole_url]
                continue
            endpoint.routes, endpoint.settled = [route], True
            return route, event
        raise ParticipantMisconfigured("; ".join(complaints.values()))

    async def _call(self, route: Route, request: wire.Request, *, guessing: bool = False) -> wire.Event:
        """Send again only what was surely not handled: otherwise crashing would buy a second attempt."""
        started = time.monotonic()
        attempt = 0
        while True:
            self._turned_away = None
            try:
                event = await outcome(events(self._session, route.url, request, self._endpoint.token))
                self.begun = True
                return event
            except Exception as error:
                fault = self._blame(error, route, guessing=guessing and not self._endpoint.is_known(route))
                if not isinstance(fault, ParticipantUnavailable):
                    if not isinstance(fault, _WrongRoute):
                        await self._make_sure_it_is_there(error)
                        self.begun = True
                    raise fault from None
                if isinstance(fault, ParticipantGone) and time.monotonic() - started > GONE_AFTER_SECONDS:
                    raise fault from None
                self._turned_away = fault
                pause = error.retry_after if isinstance(error, HttpError) else 0
            await asyncio.sleep(max(pause, _back_off(attempt, longest=5)))
            attempt += 1

    async def _make_sure_it_is_there(self, error: Exception) -> None:
        """Behind a proxy, a dead agent refuses no connection, and would fail every trial that is left."""
        status = error.status if isinstance(error, HttpError) else None
        if status in (401, 403):
            raise ParticipantGone(f"it no longer lets us in ({error})")
        if status not in PROXY_STATUSES and isinstance(error, ParticipantFault):
            return
        started, attempts = time.monotonic(), itertools.count()
        while not await has_card(self._session, self._endpoint):
            self._turned_away = ParticipantGone("neither it nor its card answers any more")
            if time.monotonic() - started > GONE_AFTER_SECONDS:
                raise self._turned_away
            await asyncio.sleep(_back_off(next(attempts), longest=5))
        self._turned_away = None

    def _blame(self, error: Exception, route: Route, *, guessing: bool) -> ParticipantFault:
        status = error.status if isinstance(error, HttpError) else None
        code = error.code if isinstance(error, wire.RpcError) else None
        if status in BUSY_STATUSES:
            return ParticipantUnavailable(f"it kept answering {error}")
        if status == 413 or (code == -32600 and "too large" in str(error).lower()):
            return ParticipantFault(f"it refused a message as too large ({error})")
        if guessing and (status in WRONG_DOOR_STATUSES or code in WRONG_METHOD_CODES):
            return _WrongRoute(f"{error} from {public(route.url)}{remedy_for(status)}", whole_url=bool(status))
        if isinstance(error, ParticipantFault):
            return error
        if guessing and (was_refused(error) or (never_connected(error) and route.url != self._endpoint.route.url)):
            return _WrongRoute(f"{cause_of(error)} at {public(route.url)}", whole_url=True)
        if never_connected(error) and not was_refused(error):
            return ParticipantGone("it no longer accepts connections")
        return ParticipantFault(f"the connection broke: {cause_of(error)}")


def _back_off(attempt: int, longest: float) -> float:
    return min(0.05 * 2.0 ** min(attempt, 10), longest)


def _reply(event: wire.Event, earlier: list[wire.Content]) -> Reply:
    """A task's answer is in its new artifacts, or else in its status. Its history holds only progress notes."""
    if event.parts is not None:
        return Reply(event.texts(), tuple(event.files()), reported_usage(event.metadata))
    status = [event.status.message] if event.status and event.status.message else []
    artifacts = event.artifacts or []
    known = {artifact.artifact_id: artifact for artifact in earlier}
    news = [artifact for artifact in artifacts if known.get(artifact.artifact_id) != artifact]
    choices = news + (status if event.state == "input-required" else []), status, artifacts[-1:]
    parts = next(filter(None, ([text for c in choice for text in c.texts()] for choice in choices)), [])
    files = tuple(file for content in (*news, *status) for file in content.files())
    usages = (reported_usage(content.metadata) for content in (event, *status, *news))
    return Reply(parts, files, next(filter(None, usages), None))
