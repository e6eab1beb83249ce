"""One assessment, from settings to the result row. The server, `run` and `assess` all come through here."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from green_agent.analysis.row import Row, result_row
from green_agent.core.benchmark import Benchmark
from green_agent.core.errors import BadRequest, GreenAgentError, one_line
from green_agent.core.run import Run
from green_agent.core.settings import Settings, read_settings
from green_agent.deployment import Deployment
from green_agent.engine.catalogue import find_benchmark, open_benchmark, participant_app
from green_agent.engine.plan import make_plan, with_defaults
from green_agent.engine.runner import Progress, Runner
from green_agent.engine.store import Store
from green_agent.engine.trials import TrialPlayer
from green_agent.environment import load_dotenv
from green_agent.models import check_model
from green_agent.participants.roster import reach

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listener:
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_warning: Callable[[str], None] = logger.warning
    on_start: Callable[[Run], None] = lambda run: None


async def assess(benchmark: str = "travel", agent: str | Mapping[str, str] | None = None, **settings: Any) -> Row:
    """Assess an agent and return the result row, as `green-agent run` does.

    `agent` is a URL, a bundled agent's name or `llm:MODEL`; or a mapping from roles to those.
    Raises `BadRequest` before anything is spent, and `RunFailed` if the run could not finish.
    """
    load_dotenv()
    agents = {None: agent} if isinstance(agent, str) else dict(agent or {})
    return await assess_agents({"benchmark": benchmark, **settings}, agents, Listener(), Deployment())


async def assess_agents(
    config: Mapping[str, Any], agents: Mapping[Any, str], listener: Listener, deployment: Deployment
) -> Row:
    """For the operator, who may also name files and bundled agents. The role None is a benchmark's only one."""
    settings, _ = read_settings(config)
    benchmark = await asyncio.to_thread(open_benchmark, settings.benchmark)
    config, roles = {**config, "benchmark": benchmark.name}, benchmark.roles
    async with contextlib.AsyncExitStack() as bundled:
        urls = {}
        for role, agent in agents.items():
            if (role or roles[0]) in urls:
                raise BadRequest("Two agents are given for one role.")
            is_url = "://" in agent or agent.partition(":")[2].isdigit()
            urls[role or roles[0]] = agent if is_url else await bundled.enter_async_context(_hosted(agent))
        return await assess_urls(config, urls, listener, replace(deployment, benchmarks=[benchmark]))


async def assess_urls(
    config: Mapping[str, Any], urls: Mapping[str, str], listener: Listener, deployment: Deployment
) -> Row:
    settings, warnings = read_settings(config)
    benchmark = await asyncio.to_thread(find_benchmark, settings.benchmark, deployment.benchmarks)
    _check_roles(benchmark, urls)
    async with reach(urls, settings, deployment) as roster, Store.open() as store:
        await _check_models(benchmark, settings)
        plan = await asyncio.to_thread(make_plan, benchmark, settings)
        started = datetime.now(UTC)
        run = Run(
            run_id=f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            started=started,
            settings=plan.settings,
            benchmark_version=plan.version,
            benchmark_source=benchmark.source,
            participants=roster.entrants,
            planned_trials=len(plan.tasks) * settings.num_trials,
            standard_settings=plan.standard,
            seed_secret_fingerprint=plan.seed_secret_fingerprint,
            warnings=(*warnings, *plan.warnings),
        )
        for warning in run.warnings:
            listener.on_warning(warning)
        listener.on_start(run)
        async with benchmark.open(plan.settings) as resource, store.claim(run.run_id):
            player = TrialPlayer(benchmark, plan.settings, roster, resource)
            run = await _play(Runner(run, plan, player, store, listener.on_progress))
        return await asyncio.to_thread(result_row, run, await store.results(run.run_id))


async def _play(runner: Runner) -> Run:
    """However the run ends, the store says how."""
    started = time.perf_counter()
    ending: dict[str, Any] = {"status": "cancelled"}
    try:
        await runner.store.save_run(runner.run)
        await runner.play_all()
        ending = {"status": "completed"}
    except Exception as error:
        ending = {"status": "failed", "error": str(error) if isinstance(error, GreenAgentError) else repr(error)}
        raise
    finally:
        run = runner.run.model_copy(update={**ending, "seconds": time.perf_counter() - started})
        await runner.store.save_run(run)
    return run


def _check_roles(benchmark: Benchmark[Any], roles: Collection[str]) -> None:
    expected = f"{benchmark.name} takes: {', '.join(benchmark.roles)}."
    if unknown := [role for role in roles if role not in benchmark.roles]:
        raise BadRequest(f"Unknown role {one_line(unknown[0], 100)!r}. {expected}")
    if missing := [role for role in benchmark.roles if role not in roles]:
        raise BadRequest(f"No participant for the role {missing[0]!r}. {expected}")


async def _check_models(benchmark: Benchmark[Any], requested: Settings) -> None:
    settings = with_defaults(benchmark, requested)
    for model in settings.models:
        await check_model(model, priced=settings.cost_budget is not None)


@contextlib.asynccontextmanager
async def _hosted(agent: str) -> AsyncIterator[str]:
    from green_agent import hosting  # The A2A server's imports cost more than a short run.

    with hosting.listen("127.0.0.1", 0) as socket:
        url = hosting.url_of(socket)
        async with hosting.serving(await participant_app(agent, url), socket):
            yield url
