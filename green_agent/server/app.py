"""The green agent's app. Its card has one skill for each installed benchmark."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.applications import Starlette

from green_agent.core.benchmark import Benchmark
from green_agent.engine.catalogue import all_benchmarks
from green_agent.hosting import a2a_app
from green_agent.server.executor import AssessmentExecutor


def create_app(card: Mapping[str, Any], url: str) -> Starlette:
    skills = [_skill(benchmark) for benchmark in all_benchmarks()]
    return a2a_app({**card, "skills": skills}, url, AssessmentExecutor())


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
