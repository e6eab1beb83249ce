"""Grading a run's stored trials again, as a new run. No participant is needed."""

import asyncio
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

from green_agent.analysis.row import Row
from green_agent.assessment import Listener, announce, conclude
from green_agent.core.errors import BadRequest, one_line
from green_agent.core.outline import Outline
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.engine.backlog import Backlog
from green_agent.engine.plan import Plan, stored_plan, with_changes
from green_agent.engine.runner import Runner
from green_agent.engine.store import Store
from green_agent.environment import load_dotenv
from green_agent.models import check_models

JUDGING = ("judge_llm", "judge_panel", "judge_repeats")
CHANGEABLE = (*JUDGING, "concurrency", "cost_budget", "token_budget")


@dataclass(frozen=True)
class ChangedVerdict:
    task_id: str
    attempt: int
    before: str
    after: str
    checks: tuple[str, ...]
    """The names of the checks that were decided differently."""


@dataclass(frozen=True)
class Regraded:
    row: Row
    changes: list[ChangedVerdict]


async def regrade(run_id: str, **settings: Any) -> Regraded:
    """Grade a stored run with today's grader or another judge, as `green-agent regrade` does."""
    load_dotenv()
    return await regrade_run(run_id, settings, Listener())


async def regrade_run(run_id: str, changes: Mapping[str, Any], listener: Listener) -> Regraded:
    async with Store.open() as store:
        source = await store.run(run_id)
        if source.status == "running":
            raise BadRequest(f"Run {run_id} is still running.")
        stored = await store.outcomes(run_id)
        if len(stored) < source.planned_trials:
            raise BadRequest(f"Run {run_id} is unfinished. `green-agent resume {run_id}` plays the rest first.")
        played_ids = {task_id for task_id, _ in stored}
        plan = await asyncio.to_thread(_plan_for, with_changes(source, changes, CHANGEABLE), played_ids)
        if not plan.settings.judge_llm and any(changes.get(name) for name in JUDGING):
            raise BadRequest(f"{plan.benchmark.name} has no judged checks, so it takes no judge.")
        await check_models(plan.settings, plan.settings.judges)
        played_version = source.played_version or source.benchmark_version
        run = plan.new_run(source.participants, source.agents, _caveats(plan, played_version))
        inherited = {
            "regraded_from": run_id,
            "played_version": played_version,
            "standard_settings": plan.standard and plan.version == played_version,
            "faults_retried": source.faults_retried,
            "seconds": source.seconds,
        }
        run = run.model_copy(update=inherited)
        announce(run, listener)
        async with store.claim(run.run_id):
            backlog = Backlog(to_grade=dict.fromkeys(stored, run_id))
            row = await conclude(Runner(run, plan, backlog, store, None, listener.on_progress), listener)
        before = {(one.task_id, one.attempt): _verdict(one) for one in await store.outlines(run_id)}
        changes_found = []
        for after in await store.outlines(run.run_id):
            if (was := before[key := (after.task_id, after.attempt)]) != _verdict(after):
                old, new = [(await store.record(one, *key))[0] for one in (run_id, run.run_id)]
                changes_found.append(ChangedVerdict(*key, was, _verdict(after), _changed_checks(old, new)))
        return Regraded(row, changes_found)


def _plan_for(source: Run, played_ids: Set[str]) -> Plan:
    """Today's benchmark. It may have gained tasks since, and those were never part of the run."""
    plan = stored_plan(source, any_version=True)
    ids = [task.id for task in plan.tasks]
    if gone := played_ids - set(ids):
        listed = one_line(", ".join(sorted(gone)), 200)
        raise BadRequest(f"Run {source.run_id} played tasks that its settings no longer select: {listed}.")
    if len(ids) == len(played_ids):
        return plan
    tasks = [task for task in plan.tasks if task.id in played_ids]
    selection = {"task_ids": tuple(task.id for task in tasks), "shard_index": 0, "num_shards": 1}
    return replace(plan, tasks=tasks, settings=plan.settings.model_copy(update=selection), standard=False)


def _caveats(plan: Plan, played_version: str) -> list[str]:
    caveats = []
    if plan.version != played_version:
        caveats.append(
            f"The trials were played under version {played_version} and are graded under {plan.version}. "
            "That is sound only if the participant would be asked the same today."
        )
    if scorer := plan.benchmark.outside_scorer:
        caveats.append(
            f"{scorer} scores a trial while it is played, so its verdicts are carried over as they are. "
            "Only a new run can try a changed scorer or another judge."
        )
    return caveats


def _verdict(result: Outline) -> str:
    passed = result.outcome == "passed"
    if result.fault or result.passed_strict in (None, passed):
        return result.outcome.replace("_", " ")
    return "passed, but not strictly" if passed else "passed only strictly"


def _changed_checks(old: Result, new: Result) -> tuple[str, ...]:
    before, after = ({c.name: c.passed for c in r.grade.checks} if r.grade else {} for r in (old, new))
    return tuple(name for name in before | after if before.get(name) != after.get(name))
