"""One JSON-RPC request to an agent, and the message or task that comes of it."""

import contextlib
import itertools
from collections.abc import AsyncGenerator, Sequence

import aiohttp
from yarl import URL

from green_agent.core.errors import ParticipantFault
from green_agent.participants import wire
from green_agent.participants.http import MAX_REPLY_BYTES, read_body, read_event_data

UNFINISHED = ("submitted", "working")
MAX_EVENTS = 100_000
SHORTEST_MASKED = 12  # A shorter secret could be an ordinary word of a reply.


class HttpError(ParticipantFault):
    def __init__(self, status: int, retry_after: str = "") -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.retry_after = float(retry_after) if retry_after.isdecimal() else 0


async def events(
    session: aiohttp.ClientSession,
    url: URL,
    request: wire.Request,
    token: str | None = None,
    limit: float = MAX_REPLY_BYTES,
) -> AsyncGenerator[wire.Event, None]:
    """The one event of a plain reply, or each of a stream. An agent that quotes its `token` does not get it stored."""
    mask = token.encode() if token and len(token) >= SHORTEST_MASKED else None
    async with session.post(url, data=request.body, headers=request.headers) as response:
        if response.status == 400:  # Some servers send JSON-RPC's errors so.
            try:
                wire.read_event(await read_body(response))
            except ParticipantFault as error:
                if isinstance(error, wire.RpcError):
                    raise
        if response.status >= 300:
            raise HttpError(response.status, response.headers.get("Retry-After", ""))
        if response.content_type == "text/event-stream":
            async for data in read_event_data(response, limit):
                yield wire.read_event(data.replace(mask, b"***") if mask else data)
        else:
            body = await read_body(response)
            yield wire.read_event(body.replace(mask, b"***") if mask else body)


async def outcome(stream: AsyncGenerator[wire.Event, None]) -> wire.Event:
    """What a blocking send would have answered. The task is still unfinished if the stream ended early."""
    seen: list[wire.Event] = []
    async with contextlib.aclosing(stream):
        async for event in stream:
            seen.append(event)
            is_message = event.parts is not None
            if (is_message and len(seen) == 1) or event.state not in (None, *UNFINISHED):
                break
            if len(seen) > MAX_EVENTS:
                raise ParticipantFault(f"the reply has over {MAX_EVENTS:,} events")
    if not seen:
        raise ParticipantFault("the reply is an empty stream")
    return seen[0] if len(seen) == 1 and not seen[0].artifact else _task(seen)


def _task(updates: Sequence[wire.Event]) -> wire.Event:
    if updates[-1].parts is not None:
        return updates[-1]
    task = wire.Event()
    artifacts: dict[object, wire.Content] = {}
    for update in updates:
        task.id, task.context_id = task.id or update.id or update.task_id, update.context_id or task.context_id
        task.status, task.metadata = update.status or task.status, update.metadata or task.metadata
        for artifact in [update.artifact] if update.artifact else update.artifacts or ():
            if update.append and (begun := artifacts.get(artifact.artifact_id)) and begun.parts:
                begun.parts += artifact.parts or ()
            else:
                artifacts[artifact.artifact_id or id(artifact)] = artifact
    appended_to = {update.artifact.artifact_id for update in updates if update.append and update.artifact}
    task.artifacts = [_mended(artifact) if key in appended_to else artifact for key, artifact in artifacts.items()]
    return task


def _mended(artifact: wire.Content) -> wire.Content:
    """Text that came in pieces is one text again."""
    parts: list[wire.Part] = []
    for is_text, run in itertools.groupby(artifact.parts or (), lambda part: part.text is not None):
        pieces = list(run)
        parts += [wire.Part(text="".join(piece.as_text() or "" for piece in pieces))] if is_text else pieces
    return artifact.model_copy(update={"parts": parts})
