"""Finding the step that made each wrong change."""

from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.changes import Path, spelling
from green_agent.core.grade import Grade
from green_agent.core.trial import Trial

LATEST_WRITES = 50
"""Each costs a replay, so only so many are undone."""


def with_origins(benchmark: Benchmark[Any], task: Task, trial: Trial, grade: Grade) -> Grade:
    """The writes are undone from the last to the first, until each wrong field has been seen to change."""
    paths = {d.path for check in grade.checks for d in check.differences if d.actual is not None}
    if not paths:
        return grade
    writes = [at for at, step in enumerate(trial.steps) if any(benchmark.is_write(task, call) for call in step.calls)]
    final = benchmark.changes(task, trial)
    unexplained = paths & final.keys()
    origins: dict[Path, int] = {}
    for at in writes[::-1][:LATEST_WRITES]:
        if not unexplained:
            break
        before = benchmark.changes(task, trial.model_copy(update={"steps": trial.steps[:at]}))
        origins |= {p: at for p in unexplained if p not in before or spelling(before[p]) != spelling(final[p])}
        unexplained -= origins.keys()
    checks = tuple(
        check.model_copy(
            update={"differences": tuple(d.model_copy(update={"step": origins.get(d.path)}) for d in check.differences)}
        )
        for check in grade.checks
    )
    return grade.model_copy(update={"checks": checks})
