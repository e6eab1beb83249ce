"""What a call has to pass before it is read as A2A."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

MAX_REQUEST_BYTES = 2**20
MAX_DEPTH = 32

Endpoint = Callable[[Request], Awaitable[Response]]


def with_token(token: str | None, endpoint: Endpoint) -> Endpoint:
    async def guarded(request: Request) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        right = secrets.compare_digest(given.strip().encode("latin-1"), (token or "").encode())
        if scheme.lower() == "bearer" and right:
            return await endpoint(request)
        return PlainTextResponse("This server needs its bearer token.", 401, {"WWW-Authenticate": "Bearer"})

    return guarded if token else endpoint


def with_plain_json(endpoint: Endpoint) -> Endpoint:
    """The SDK would turn any JSON into protobuf, however deep, and answer with the error that this raises."""

    async def guarded(request: Request) -> Response:
        if "json" not in request.headers.get("content-type", "json").lower():
            return _error(-32005, "Send the request with Content-Type: application/json.")
        try:
            too_deep = _deeper_than(await request.json(), MAX_DEPTH)
        except RecursionError:
            too_deep = True
        except ValueError as error:
            return _error(-32700, f"The request is not JSON: {error}.")
        if too_deep:
            return _error(-32600, f"The request's JSON is nested more than {MAX_DEPTH} deep.")
        return await endpoint(request)

    return guarded


def _deeper_than(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        level = [child for container in containers for child in container]
    return any(type(item) in (dict, list) for item in level)


def _error(code: int, message: str) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}})
