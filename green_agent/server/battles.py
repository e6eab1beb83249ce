"""The platform's first generation. There the agent has a launcher, and tells a backend how a battle goes."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from green_agent.analysis.row import Row
from green_agent.core.errors import BadRequest, describe
from green_agent.server.callbacks import Courier
from green_agent.server.guards import Endpoint
from green_agent.server.request import Battle

PASS_MARK = 50


class _Reset(BaseModel):
    signal: Literal["reset"]
    agent_id: str
    backend_url: str


async def launcher_status(request: Request) -> Response:
    return JSONResponse({"status": "server up, with agent running"})


def launcher_reset(courier: Courier, end_battles: Callable[[], Awaitable[None]]) -> Endpoint:
    async def reset(request: Request) -> Response:
        try:
            order = _Reset.model_validate_json(await request.body())
            courier.check(order.backend_url)
        except (ValidationError, BadRequest) as error:
            return JSONResponse({"detail": describe(error) if isinstance(error, ValidationError) else str(error)}, 400)
        await end_battles()  # One that timed out would go on spending.
        ready_url = _backend(order.backend_url, "agents", order.agent_id)
        courier.in_background(courier.deliver("PUT", ready_url, {"ready": True}))
        return JSONResponse({"status": "restarting"})

    return reset


class BattleLog:
    """Events, then the result, which must come last: the backend takes nothing after it."""

    def __init__(self, battle: Battle, courier: Courier) -> None:
        courier.check(battle.backend_url)
        self._battle = battle
        self._courier = courier
        self._posting: asyncio.Task[None] | None = None
        self._over = False

    def event(self, message: str) -> None:
        """Left out while a slow backend still has the one before."""
        if not self._over and (not self._posting or self._posting.done()):
            self._posting = self._courier.in_background(self._post(message, is_result=False))

    async def result(self, summary: str, row: Row | None) -> None:
        """Without a row, or without a task to score, it is a draw."""
        winner, self._over = "draw", True
        if row and row["pass_rate"] is not None:
            winner = self._battle.opponent if row["pass_rate"] > max(PASS_MARK, row["floor"] or 0) else "green_agent"
        if self._posting:
            await asyncio.wait([self._posting])
        await self._post(summary, is_result=True, winner=winner, detail=row or {})

    async def _post(self, message: str, *, is_result: bool, **fields: Any) -> None:
        battle, now = self._battle, f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"
        event = {"is_result": is_result, "message": message, "reported_by": battle.judge, "timestamp": now}
        url = _backend(battle.backend_url, "battles", battle.battle_id)
        await self._courier.deliver("POST", url, {**event, "detail": {}, **fields}, retry=is_result)


def _backend(base: str, collection: str, name: str) -> str:
    return f"{base.strip().rstrip('/')}/{collection}/{quote(name, safe='')}"
