"""Whether run B is better than run A, from their difference task by task."""

import asyncio
from collections.abc import Iterator
from typing import Any

from green_agent.analysis.statistics import Sample
from green_agent.analysis.stored import StoredRun, unfinished
from green_agent.core.errors import BadRequest, one_line
from green_agent.core.run import Run
from green_agent.engine.store import Store

Comparison = dict[str, Any]

# A user may change these on purpose, to see whether that helps.
NOTED_SETTINGS = ("max_steps", "turn_timeout", "tool_delivery")


async def compare(a: str, b: str, *, shared_tasks: bool = False) -> Comparison:
    """Compare two stored runs, as `green-agent compare` does. Raises `BadRequest` if they are incomparable."""
    async with Store.open() as store:
        first, second = await StoredRun.read(store, a), await StoredRun.read(store, b)
    if reasons := list(obstacles(first, second)):
        raise BadRequest(f"These runs cannot be compared: {'; '.join(reasons)}.")
    if not shared_tasks and (mismatch := task_mismatch(first, second)):
        raise BadRequest(f"These runs cannot be compared: {mismatch} --shared-tasks compares those that both have.")
    return await asyncio.to_thread(paired, first, second)


def obstacles(a: StoredRun, b: StoredRun) -> Iterator[str]:
    """Why a task with one id is not the same test in both runs."""
    first, second = _conditions(a.run), _conditions(b.run)
    differing = [name for name in first if first[name] != second[name]]
    for name in ["benchmark"] if "benchmark" in differing else differing:
        yield f"the {name} differs ({one_line(first[name] or 'none')} against {one_line(second[name] or 'none')})"
    if not differing and not a.rewards.keys() & b.rewards.keys():
        yield "no task was scored in both"


def paired(a: StoredRun, b: StoredRun) -> Comparison:
    before, after = a.rewards, b.rewards
    differences = {task_id: after[task_id] - reward for task_id, reward in before.items() if task_id in after}
    sample = Sample.of(differences, {result.task_id: result.story for result in a.results})
    low, high = sample.paired_interval()
    verdict = "better" if low > 0 else "worse" if high < 0 else "unresolved"
    needed = sample.tasks_to_resolve(len(differences)) if verdict == "unresolved" else None

    def side(stored: StoredRun, rewards: dict[str, float]) -> dict[str, Any]:
        rate = 100 * sum(rewards[task_id] for task_id in differences) / len(differences)
        return {"run_id": stored.run.run_id, "name": stored.name, "pass_rate": rate}

    def moved(direction: int) -> list[dict[str, Any]]:
        largest_first = sorted(differences, key=lambda task_id: -direction * differences[task_id])
        return [{"task_id": t, "a": before[t], "b": after[t]} for t in largest_first if direction * differences[t] > 0]

    return {
        "verdict": verdict,
        "difference": 100 * sample.mean,
        "interval": [100 * low, 100 * high],
        "tasks": len(differences),
        "more_tasks": needed and needed - len(differences),
        "benchmark": a.run.settings.benchmark,
        "a": side(a, before),
        "b": side(b, after),
        "gained": moved(1),
        "lost": moved(-1),
        "notes": list(_notes(a, b, len(differences))),
    }


def describe(comparison: Comparison) -> list[str]:
    """The verdict, then what it rests on."""
    low, high = comparison["interval"]
    verdict = {"unresolved": "Unresolved"}.get(comparison["verdict"], f"B is {comparison['verdict']}")
    lines = [
        f"{verdict}: {comparison['difference']:+.1f} points (95% interval {low:+.1f} to {high:+.1f}), "
        f"over {comparison['tasks']:,} tasks of {comparison['benchmark']}",
        *("{}: {name}, {pass_rate:.1f}% · run {run_id}".format(s.upper(), **comparison[s]) for s in "ab"),
    ]
    for way in ("gained", "lost"):
        if tasks := [task["task_id"] for task in comparison[way]]:
            lines.append(f"{way.capitalize()} on {len(tasks):,}: {', '.join(tasks[:20])}{', …' * (len(tasks) > 20)}")
    if more := comparison["more_tasks"]:
        lines.append(f"If this gap is real, about {float(f'{more:.2g}'):,.0f} more tasks would settle it.")
    elif comparison["verdict"] == "unresolved":
        lines.append("The runs are level, so more tasks would only narrow the interval.")
    return [*lines, *comparison["notes"]]


def _conditions(run: Run) -> dict[str, object]:
    settings = run.settings
    return {
        "benchmark": settings.benchmark,
        "benchmark version": run.benchmark_version,
        "split": settings.split,
        "seed of the tasks": str(settings.seed) if run.generated else None,
        "seed secret": run.seed_secret_fingerprint,
        "user simulator": settings.user_llm,
        "user simulator's sampling": settings.user_llm and (settings.user_llm_args or None),
        "judge": ", ".join(sorted(settings.judges)),
    }


def task_mismatch(a: StoredRun, b: StoredRun) -> str | None:
    """Tasks that were picked by their outcome, as when only the failures are run again, would fake a difference."""
    first, second = ({result.task_id for result in stored.results} for stored in (a, b))
    if first == second:
        return None
    counts = f"their tasks differ ({len(first):,} against {len(second):,}, with {len(first & second):,} in both)."
    return " ".join([counts, *filter(None, (unfinished(s.run, len(s.results)) for s in (a, b)))])


def _notes(a: StoredRun, b: StoredRun, paired_tasks: int) -> Iterator[str]:
    yield from filter(None, (unfinished(stored.run, len(stored.results)) for stored in (a, b)))
    if left_out := len({result.task_id for stored in (a, b) for result in stored.results}) - paired_tasks:
        yield f"Tasks left out, since they were not scored in both runs: {left_out:,}."
    for name in NOTED_SETTINGS:
        if (first := getattr(a.run.settings, name)) != (second := getattr(b.run.settings, name)):
            yield f"The setting {name} differs too ({first} against {second}), and may be the cause."
    for stored in (a, b):
        if stored.run.faults_retried:
            yield f"Run {stored.run.run_id} had participant faults played again, which favours it."
