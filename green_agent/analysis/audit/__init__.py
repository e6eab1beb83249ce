"""Testing a benchmark's grader, with no model: does it pass what is right and fail what is not?"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, get_args

from green_agent.analysis.audit.edits import Solution
from green_agent.analysis.audit.examination import Examination
from green_agent.analysis.audit.findings import Findings, Kind
from green_agent.analysis.audit.scripts import Rehearsal
from green_agent.core.benchmark import Benchmark
from green_agent.core.errors import BadRequest, one_line
from green_agent.core.settings import read_settings
from green_agent.core.trial import Trial
from green_agent.engine.catalogue import open_benchmark
from green_agent.engine.plan import make_plan


async def audit(benchmark: str | Benchmark[Any], **config: Any) -> Findings:
    """Audit a benchmark, as `green-agent audit` does. The findings' `shortfalls` are empty if it is sound."""
    if isinstance(benchmark, str):
        benchmark = await asyncio.to_thread(open_benchmark, benchmark)
    if scorer := benchmark.outside_scorer:
        raise BadRequest(f"{benchmark.name} cannot be audited: {scorer} owns its scorer and its reference solutions.")
    settings, _ = read_settings({**config, "benchmark": benchmark.name})
    plan = await asyncio.to_thread(make_plan, benchmark, settings)
    solutions = [Solution(benchmark, task, benchmark.reference(task) or ()) for task in plan.tasks]
    findings = Findings(benchmark.name, plan.version, len(solutions))
    findings.abstaining = dict(Counter(_category(task.tags) for task in plan.tasks if task.abstain))
    if unsolved := sum(not solution.steps for solution in solutions):
        findings.not_measured.append(f"{unsolved} tasks have no reference solution, so only trivial agents play them.")
    played: dict[str, Trial] = {}

    async def for_each_task(work: Callable[[Solution], Awaitable[None]]) -> None:
        waiting = (solution for solution in solutions if solution.task.id not in findings.crashes)

        async def worker() -> None:
            for solution in waiting:
                try:
                    await work(solution)
                except BadRequest:
                    raise
                except Exception as error:
                    findings.crashes[solution.task.id] = one_line(repr(error))

        await asyncio.gather(*(worker() for _ in range(settings.concurrency)))

    async with benchmark.open(plan.settings) as resource:
        examination = Examination(Rehearsal(benchmark, plan.settings, resource), solutions, findings)

        async def play_reference(solution: Solution) -> None:
            played[solution.task.id] = await examination.first_play(solution)

        await for_each_task(play_reference)
        await for_each_task(lambda solution: examination.probe(solution, played[solution.task.id]))
        await for_each_task(lambda solution: examination.play_again(solution, played[solution.task.id]))
    _put_in_order(findings, {task.id: position for position, task in enumerate(plan.tasks)})
    return findings


def _category(tags: Mapping[str, str]) -> str:
    return next(iter(tags.values()), "all")


def _put_in_order(findings: Findings, positions: Mapping[str, int]) -> None:
    """Tasks are examined side by side, and end in any order."""
    kinds = get_args(Kind)
    findings.probes = dict(sorted(findings.probes.items(), key=lambda item: kinds.index(item[1].kind)))
    lists = [ids for probe in findings.probes.values() for ids in (probe.published, probe.strict, probe.left_to_judge)]
    for ids in (*lists, findings.failing_writes, findings.unrepeatable):
        ids.sort(key=positions.__getitem__)
