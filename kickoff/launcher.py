"""The platform's flow, locally: start the agents, send the request over A2A, and collect the row."""

import asyncio
import contextlib
import json
import math
import uuid
from typing import Any

import aiohttp

from green_agent import BadRequest, RunFailed
from green_agent.assessment import Listener
from green_agent.core.errors import ParticipantFault, one_line
from green_agent.engine.runner import Progress
from green_agent.environment import Environment
from green_agent.participants import wire
from green_agent.participants.addresses import Tokens
from green_agent.participants.card import Route, discover
from green_agent.participants.exchange import events, outcome
from green_agent.participants.http import open_session
from kickoff.processes import running
from kickoff.scenario import Scenario


async def launch(scenario: Scenario, listener: Listener, *, show_logs: bool = False) -> dict[str, Any]:
    async with contextlib.AsyncExitStack() as stack:
        tokens, own = Tokens(), Environment().token
        if own:
            tokens.add(scenario.green_agent.endpoint, own.get_secret_value().strip())
        client = await stack.enter_async_context(open_session(tokens=tokens))
        agents = [agent for agent in (*scenario.participants, scenario.green_agent) if agent.cmd]
        for started in [await stack.enter_async_context(running(a, show_logs=show_logs)) for a in agents]:
            await started.ready(client)
        green = await discover(client, scenario.green_agent.endpoint)
        participants = {participant.role: participant.endpoint for participant in scenario.participants}
        request = json.dumps({"participants": participants, "config": scenario.config}, default=str)
        try:
            return await _follow(client, green.route, request, listener)
        except (aiohttp.ClientError, ParticipantFault) as error:
            raise RunFailed(f"Lost the green agent: {one_line(error)}") from None


async def _follow(client: aiohttp.ClientSession, green: Route, request: str, listener: Listener) -> dict[str, Any]:
    artifacts: list[wire.Content] = []
    task_id, state, words = None, None, ""
    message = wire.message(request, v1=green.v1, context_id=str(uuid.uuid4()))
    try:
        async for event in events(
            client, green.url, wire.request("message/stream", message, v1=green.v1), limit=math.inf
        ):
            task_id, state, words = task_id or event.id, event.state or state, event.status_text
            artifacts += [event.artifact] if event.artifact else event.artifacts or []
            if progress := (event.metadata or {}).get("progress"):
                with contextlib.suppress(TypeError, ValueError, AttributeError):  # Another green agent's form.
                    listener.on_progress(Progress(**{name: int(count) for name, count in progress.items()}))
    except asyncio.CancelledError:  # A green agent that we did not start would go on spending.
        cancel = wire.request("tasks/cancel", {"id": task_id}, v1=green.v1)
        with contextlib.suppress(aiohttp.ClientError, ParticipantFault, TimeoutError):
            await asyncio.wait_for(outcome(events(client, green.url, cancel)), 2)
        raise
    if state != "completed":
        failure = BadRequest if state == "rejected" else RunFailed
        raise failure(one_line(words, 1000) or f"The green agent's task ended as {state}.")
    return _row(artifacts, listener)


def _row(artifacts: list[wire.Content], listener: Listener) -> dict[str, Any]:
    for artifact in artifacts:
        for warning in (artifact.metadata or {}).get("warnings", ()):
            listener.on_warning(one_line(warning))
        for text in artifact.texts():
            with contextlib.suppress(ValueError):
                if isinstance(row := json.loads(text), dict):
                    return row
    raise RunFailed("The green agent completed its task without a result row.")
