"""Going on with a stored run, to the result that it would have had without the break."""

import asyncio
import contextlib
from collections.abc import Mapping
from typing import Any

from green_agent.analysis.row import Row, result_row
from green_agent.assessment import Listener, announce, conclude, playing
from green_agent.core.errors import BadRequest
from green_agent.core.run import Run
from green_agent.deployment import Deployment
from green_agent.engine.agents import as_mapping, by_role, hosting_bundled, require_same_entrants, storable
from green_agent.engine.backlog import read_backlog
from green_agent.engine.plan import stored_plan, with_changes
from green_agent.engine.runner import Runner
from green_agent.engine.store import Store
from green_agent.environment import load_dotenv
from green_agent.models import check_models
from green_agent.participants.roster import reach

CHANGEABLE = ("concurrency", "cost_budget", "token_budget")
"""The settings that cannot change a score."""


async def resume(
    run_id: str, agent: str | Mapping[str, str] | None = None, *, retry_faults: bool = False, **settings: Any
) -> Row:
    """Finish a stored run and return its result row, as `green-agent resume` does.

    `agent` is needed only where a participant has moved, or its URL was not stored because it held a secret.
    """
    load_dotenv()
    return await resume_run(run_id, settings, as_mapping(agent), Listener(), Deployment(), retry_faults=retry_faults)


async def resume_run(
    run_id: str,
    changes: Mapping[str, Any],
    agents: Mapping[Any, str],
    listener: Listener,
    deployment: Deployment,
    *,
    retry_faults: bool,
) -> Row:
    async with Store.open() as store, store.reopen(run_id) as run, contextlib.AsyncExitStack() as stack:
        run = with_changes(run, changes, CHANGEABLE)
        plan = await asyncio.to_thread(stored_plan, run)
        backlog = await read_backlog(store, run, retry_faults=retry_faults)
        left = run.planned_trials - len(backlog.settled)
        if run.status == "completed" and not left:
            return await asyncio.to_thread(result_row, run, await store.outlines(run_id))
        play = None
        if backlog.to_grade:
            await check_models(run.settings, run.settings.judges)
        if left > len(backlog.to_grade):
            agents = _agents_of(run, by_role(agents, plan.benchmark.roles))
            urls = await stack.enter_async_context(hosting_bundled(agents))
            roster = await stack.enter_async_context(reach(urls, run.settings, deployment))
            require_same_entrants(run, roster.entrants)
            if not deployment.temporal:
                await check_models(run.settings)
            run = run.model_copy(update={"agents": storable(agents)})
            play = await stack.enter_async_context(playing(run, plan, roster, listener, deployment))
        announce(run, listener)
        return await conclude(Runner(run, plan, backlog, store, play, listener.on_progress), listener)


def _agents_of(run: Run, given: Mapping[str, str]) -> dict[str, str]:
    agents = {**run.agents, **given}
    for role, entrant in run.participants.items():
        if role not in agents:
            raise BadRequest(
                f"The URL of {entrant.name} was not stored, since it may hold a secret. Give it as --agent {role}=URL."
            )
    return agents
