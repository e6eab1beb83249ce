"""One assessment, from settings to the result row. The server, `run` and `assess` all come through here."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from green_agent.analysis.row import Row, result_row
from green_agent.cluster.protocol import connect
from green_agent.core.errors import BadRequest
from green_agent.core.run import Run
from green_agent.core.settings import read_settings
from green_agent.deployment import Deployment
from green_agent.engine.agents import as_mapping, by_role, hosting_bundled, storable
from green_agent.engine.backlog import Backlog
from green_agent.engine.catalogue import find_benchmark, open_benchmark
from green_agent.engine.plan import Plan, make_plan, with_defaults
from green_agent.engine.runner import Progress, Runner
from green_agent.engine.store import Store
from green_agent.engine.trials import Play, playing_here
from green_agent.environment import load_dotenv
from green_agent.models import check_models
from green_agent.participants.roster import Roster, reach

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
    return await assess_agents({"benchmark": benchmark, **settings}, as_mapping(agent), Listener(), Deployment())


async def assess_agents(
    config: Mapping[str, Any], agents: Mapping[Any, str], listener: Listener, deployment: Deployment
) -> Row:
    """For the operator, who may also name files and bundled agents. The role None is a benchmark's only one."""
    settings, _ = read_settings(config)
    benchmark = await asyncio.to_thread(open_benchmark, settings.benchmark)
    config, agents = {**config, "benchmark": benchmark.name}, by_role(agents, benchmark.roles)
    async with hosting_bundled(agents) as urls:
        return await assess_urls(config, urls, listener, replace(deployment, benchmarks=[benchmark]), agents=agents)


async def assess_urls(
    config: Mapping[str, Any],
    urls: Mapping[str, str],
    listener: Listener,
    deployment: Deployment,
    *,
    agents: Mapping[str, str] | None = None,
) -> Row:
    """`agents` are what the URLs stand for, where some are those of bundled agents."""
    settings, warnings = read_settings(config)
    benchmark = await asyncio.to_thread(find_benchmark, settings.benchmark, deployment.benchmarks)
    urls = by_role(urls, benchmark.roles)
    if missing := [role for role in benchmark.roles if role not in urls]:
        roles = ", ".join(benchmark.roles)
        raise BadRequest(f"No participant for the role {missing[0]!r}. {benchmark.name} takes: {roles}.")
    async with reach(urls, settings, deployment) as roster, Store.open() as store:
        if not deployment.temporal:
            await check_models(with_defaults(benchmark, settings))
        plan = await asyncio.to_thread(make_plan, benchmark, settings)
        run = plan.new_run(roster.entrants, storable(agents or urls), warnings)
        announce(run, listener)
        async with playing(run, plan, roster, listener, deployment) as play, store.claim(run.run_id):
            return await conclude(Runner(run, plan, Backlog(), store, play, listener.on_progress), listener)


def announce(run: Run, listener: Listener) -> None:
    for warning in run.warnings:
        listener.on_warning(warning)
    listener.on_start(run)


@contextlib.asynccontextmanager
async def playing(
    run: Run, plan: Plan, roster: Roster, listener: Listener, deployment: Deployment
) -> AsyncIterator[Play]:
    if deployment.temporal:
        client = await connect(deployment.temporal)
        from green_agent.cluster.coordinator import playing_elsewhere

        yield await playing_elsewhere(client, run, tuple(deployment.participant_hosts), listener.on_warning)
    else:
        async with playing_here(plan, roster) as play:
            yield play


async def conclude(runner: Runner, listener: Listener) -> Row:
    try:
        run = await runner.finish()
    except asyncio.CancelledError:
        listener.on_warning(f"The run was stopped. `green-agent resume {runner.run.run_id}` goes on with it.")
        raise
    return await asyncio.to_thread(result_row, run, await runner.store.outlines(run.run_id))
