"""Where the MCP endpoints of this process's trials are reached. Each lives exactly as long as its trial."""

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from yarl import URL

from green_agent.core.errors import BadRequest
from green_agent.deployment import Deployment
from green_agent.participants.addresses import is_this_machine, is_wildcard, parse_url
from green_agent.participants.over_mcp import McpParticipant


class Endpoints:
    """A route's app. The secret in its path is a trial's only credential."""

    def __init__(self) -> None:
        self.open: dict[str, tuple[McpParticipant, ASGIApp]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        participant, app = self.open.get(scope["path_params"]["secret"], (None, None))
        answer = app or PlainTextResponse("There is no such trial, or it is over.", 404)
        await answer({**scope, "participant": participant}, receive, send)


_ENDPOINTS = Endpoints()
ROUTE = Route("/mcp/{secret}", _ENDPOINTS)


@dataclass(frozen=True)
class ToolServer:
    base_url: str
    app: ASGIApp

    def offer(self, participant: McpParticipant, trial: contextlib.AsyncExitStack) -> None:
        _ENDPOINTS.open[participant.secret] = participant, self.app
        trial.push_async_callback(participant.close)
        trial.callback(_ENDPOINTS.open.pop, participant.secret)


@contextlib.asynccontextmanager
async def tool_server(deployment: Deployment, participants: Iterable[URL]) -> AsyncIterator[ToolServer]:
    async with contextlib.AsyncExitStack() as stack:
        url = parse_url(deployment.tools_url or await stack.enter_async_context(listening(deployment)))
        if deployment.tools_url and not deployment.serves_tools:
            await stack.enter_async_context(listening(deployment))
        url = url.with_host("127.0.0.1") if is_wildcard(url.host) else url
        far = [participant.host for participant in participants if not is_this_machine(participant.host)]
        if far and is_this_machine(url.host):
            raise BadRequest(
                f"{far[0]} could not reach tools at {url.host}. Give --tools-url, as it sees this machine."
            )
        protocol = await asyncio.to_thread(importlib.import_module, "green_agent.participants.mcp_server")
        yield ToolServer(f"{str(url).rstrip('/')}/mcp", await stack.enter_async_context(protocol.mcp_app()))


@contextlib.asynccontextmanager
async def listening(deployment: Deployment) -> AsyncIterator[str]:
    """For a process that has no server of its own. It is open to the network only if `tools_url` is."""
    from green_agent import hosting

    given = parse_url(deployment.tools_url or "http://127.0.0.1:0")
    local = is_this_machine(given.host) and not deployment.tools_port
    port = deployment.tools_port or given.port or 0
    with hosting.listen(str(given.host) if local else "0.0.0.0", port) as socket:
        async with hosting.serving(hosting.refuse_web_pages(Starlette(routes=[ROUTE])), socket):
            yield hosting.url_of(socket)
