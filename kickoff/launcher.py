"""The platform's flow, locally: start the agents, send the request over A2A, and collect the row."""

import asyncio
import contextlib
import json
import uuid
from collections.abc import AsyncIterator
from typing import Any

import httpx

from green_agent import BadRequest, RunFailed
from green_agent.assessment import Listener
from green_agent.core.errors import ParticipantFault, one_line
from green_agent.engine.runner import Progress
from green_agent.participants import wire
from green_agent.participants.card import Endpoint, discover
from green_agent.participants.http import open_client
from kickoff.processes import running
from kickoff.scenario import Scenario


async def launch(scenario: Scenario, listener: Listener, *, show_logs: bool = False) -> dict[str, Any]:
    async with contextlib.AsyncExitStack() as stack:
        client = await stack.enter_async_context(open_client())
        agents = [agent for agent in (*scenario.participants, scenario.green_agent) if agent.cmd]
        for started in [await stack.enter_async_context(running(a, show_logs=show_logs)) for a in agents]:
            await started.ready(client)
        green = await discover(client, scenario.green_agent.endpoint)
        participants = {participant.role: participant.endpoint for participant in scenario.participants}
        request = json.dumps({"participants": participants, "config": scenario.config}, default=str)
        try:
            return await _follow(client, green, request, listener)
        except (httpx.HTTPError, ParticipantFault) as error:
            raise RunFailed(f"Lost the green agent: {one_line(error)}") from None


async def _follow(client: httpx.AsyncClient, green: Endpoint, request: str, listener: Listener) -> dict[str, Any]:
    artifacts: list[wire.Content] = []
    task_id, state, words = None, None, ""
    try:
        async for event in _events(client, green, request):
            task_id, state, words = task_id or event.id, event.state or state, event.status_text
            artifacts += [event.artifact] if event.artifact else event.artifacts or []
            if progress := (event.metadata or {}).get("progress"):
                with contextlib.suppress(TypeError, ValueError, AttributeError):  # Another green agent's form.
                    listener.on_progress(Progress(**{name: int(count) for name, count in progress.items()}))
    except asyncio.CancelledError:  # A green agent that we did not start would go on spending.
        cancel = wire.request("tasks/cancel", {"id": task_id}, v1=green.speaks_v1)
        with contextlib.suppress(httpx.HTTPError):
            await client.post(green.url, json=cancel.body, headers=cancel.headers, timeout=2)
        raise
    if state != "completed":
        failure = BadRequest if state == "rejected" else RunFailed
        raise failure(one_line(words, 1000) or f"The green agent's task ended as {state}.")
    return _row(artifacts, listener)


async def _events(client: httpx.AsyncClient, green: Endpoint, text: str) -> AsyncIterator[wire.Event]:
    message = wire.message(text, v1=green.speaks_v1, context_id=str(uuid.uuid4()))
    request = wire.request("message/stream", message, v1=green.speaks_v1)
    async with client.stream("POST", green.url, json=request.body, headers=request.headers) as response:
        if not response.headers.get("content-type", "").startswith("text/event-stream"):
            yield wire.read_event(await response.raise_for_status().aread())
            return
        async for line in response.aiter_lines():
            if line.startswith("data:"):
                yield wire.read_event(line.removeprefix("data:"))


def _row(artifacts: list[wire.Content], listener: Listener) -> dict[str, Any]:
    for artifact in artifacts:
        for warning in (artifact.metadata or {}).get("warnings", ()):
            listener.on_warning(one_line(warning))
        for text in artifact.texts():
            with contextlib.suppress(ValueError):
                if isinstance(row := json.loads(text), dict):
                    return row
    raise RunFailed("The green agent completed its task without a result row.")
