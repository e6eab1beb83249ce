"""The green agent's routes."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from typing import Any

from a2a.server.routes import create_jsonrpc_routes
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from green_agent.core.well_known import CARD_PATHS
from green_agent.deployment import Deployment
from green_agent.engine.catalogue import all_benchmarks
from green_agent.environment import Environment
from green_agent.hosting import agent_card, refuse_web_pages
from green_agent.participants import endpoints
from green_agent.server.battles import launcher_reset, launcher_status
from green_agent.server.callbacks import Courier
from green_agent.server.card import card_endpoint, card_fields
from green_agent.server.executor import AssessmentExecutor
from green_agent.server.guards import MAX_REQUEST_BYTES, Endpoint, with_plain_json, with_token
from green_agent.server.handler import Handler
from green_agent.server.policy import Policy
from green_agent.server.push import Push
from green_agent.server.tasks import TaskFiles


def create_app(written_card: Mapping[str, Any], url: str, deployment: Deployment, policy: Policy) -> Starlette:
    fields = card_fields(written_card, [*all_benchmarks(), *deployment.benchmarks], policy)
    courier = Courier(deployment.participant_hosts)
    tasks = TaskFiles(Environment().home.expanduser() / "tasks")
    push = Push(tasks, courier) if policy.push else None
    executor = AssessmentExecutor(deployment, policy, courier)
    handler = Handler(executor, tasks, agent_card(fields, url), push_config_store=push, push_sender=push)
    (json_rpc,) = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)
    get_card = card_endpoint(fields, url)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok", "runs": executor.runs})

    def guarded(path: str, endpoint: Endpoint) -> Route:
        return Route(path, with_token(policy.token, endpoint), methods=["POST"], max_body_size=MAX_REQUEST_BYTES)

    routes = [
        guarded("/", with_plain_json(json_rpc.endpoint)),
        *(Route(path, get_card) for path in CARD_PATHS),
        Route("/health", health),
        endpoints.ROUTE,
    ]
    if policy.battles:
        routes += [Route("/status", launcher_status), guarded("/reset", launcher_reset(courier, executor.end_battles))]

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        courier.in_background(asyncio.to_thread(tasks.forget_old))
        yield
        await handler.aclose()
        await courier.aclose()

    return Starlette(routes=routes, middleware=[Middleware(refuse_web_pages)], lifespan=lifespan)
