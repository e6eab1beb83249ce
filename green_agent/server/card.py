"""The green agent's card, which has one skill for each benchmark on offer."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from starlette.requests import Request
from starlette.responses import Response

from green_agent.core.benchmark import Benchmark
from green_agent.hosting import agent_card
from green_agent.server.guards import Endpoint
from green_agent.server.policy import Policy

BEARER = {
    "securitySchemes": {"token": {"httpAuthSecurityScheme": {"scheme": "bearer"}}},
    "securityRequirements": [{"schemes": {"token": {}}}],
}


def card_fields(written: Mapping[str, Any], benchmarks: Sequence[Benchmark[Any]], policy: Policy) -> dict[str, Any]:
    capabilities = {**written["capabilities"], "pushNotifications": policy.push}
    skills = {benchmark.name: _skill(benchmark) for benchmark in benchmarks}
    return {**written, "capabilities": capabilities, "skills": [*skills.values()], **(BEARER if policy.token else {})}


def card_endpoint(fields: Mapping[str, Any], url: str) -> Endpoint:
    """Nobody can dial a wildcard, so in its place the card names the address that it was asked at."""
    wildcard = urlsplit(url).hostname in ("0.0.0.0", "::")

    @lru_cache(maxsize=8)
    def render(address: str) -> tuple[bytes, dict[str, str]]:
        body = json.dumps(agent_card_to_dict(agent_card(fields, address))).encode()
        return body, {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "Cache-Control": "max-age=0"}

    async def get_card(request: Request) -> Response:
        body, headers = render(str(request.base_url) if wildcard else url)
        return Response(body, headers=headers, media_type="application/json")

    return get_card


def _skill(benchmark: Benchmark[Any]) -> dict[str, Any]:
    participants = {role: f"http://{role}:9009/" for role in benchmark.roles}
    request = {"participants": participants, "config": {"benchmark": benchmark.name, "num_tasks": 5}}
    return {
        "id": benchmark.name,
        "name": f"Assess on {benchmark.name}",
        "description": benchmark.description,
        "tags": ["assessment", "benchmark"],
        "examples": [json.dumps(request)],
    }
