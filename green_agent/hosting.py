"""Putting an A2A agent, green or white, on a socket."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, AgentInterface, ListTasksRequest, ListTasksResponse
from a2a.utils.errors import UnsupportedOperationError
from google.protobuf.json_format import ParseDict
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from green_agent.core.errors import BadRequest
from green_agent.core.well_known import CARD_PATHS

MAX_REQUEST_BYTES = 16 * 2**20


class _UnlistedTasks(InMemoryTaskStore):
    """A task's unguessable id is its only credential, so nobody may list them."""

    async def list(self, params: ListTasksRequest, context: ServerCallContext) -> ListTasksResponse:
        raise UnsupportedOperationError("Tasks cannot be listed.")


def refuse_web_pages(app: ASGIApp) -> ASGIApp:
    """Any page in the operator's browser can post to loopback. Browsers add `Origin`; A2A clients do not."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        from_page = scope.get("method") == "POST" and "origin" in Headers(scope=scope)
        answer = PlainTextResponse("Requests from web pages are refused.", 403) if from_page else app
        await answer(scope, receive, send)

    return guarded


def agent_card(fields: Mapping[str, Any], url: str) -> AgentCard:
    card = ParseDict(dict(fields), AgentCard())
    card.supported_interfaces.extend(
        AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version) for version in ("1.0", "0.3")
    )
    return card


def a2a_app(card_fields: Mapping[str, Any], url: str, executor: AgentExecutor) -> Starlette:
    """A participant's app. It speaks A2A 0.3 and 1.0, with its card at both well-known paths."""
    card = agent_card(card_fields, url)
    handler = DefaultRequestHandler(executor, _UnlistedTasks(use_copying=False), card)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await handler.aclose()

    routes = [
        *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True),
        *(route for path in CARD_PATHS for route in create_agent_card_routes(card, card_url=path)),
    ]
    middleware = [Middleware(refuse_web_pages)]
    return Starlette(routes=routes, middleware=middleware, lifespan=lifespan, max_body_size=MAX_REQUEST_BYTES)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise BadRequest(f"Cannot listen on port {port} of {host}: {cause}.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _config(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(app, log_config=None, access_log=False, backlog=4096, timeout_graceful_shutdown=1)


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until the process is told to stop."""
    await uvicorn.Server(_config(app)).serve([listener])


class _GuestServer(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C belongs to the program that we are a guest in."""
        yield


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """Serve in the background for as long as the block runs."""
    server = _GuestServer(_config(app))
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
