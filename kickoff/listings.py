"""The tables behind `runs` and `regrade`."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rich.console import Console

from green_agent.core.errors import one_line
from green_agent.engine.store import Store
from green_agent.regrading import ChangedVerdict
from kickoff.terminal import notices, print_json, print_table


def print_changes(changes: Sequence[ChangedVerdict], console: Console) -> None:
    console.print(f"Verdicts that changed: {len(changes) or 'none'}", style="bold")
    for change in changes:
        line = f"Task {change.task_id}, attempt {change.attempt}: {change.before} → {change.after}"
        console.print(one_line(f"{line} ({', '.join(change.checks)})" if change.checks else line), soft_wrap=True)
    console.print()


async def delete_runs(run_ids: Sequence[str], days: float | None) -> None:
    """A run that is being played is never old. If a named one is unknown, none is deleted."""
    async with Store.open() as store:
        doomed = [await store.run(run_id) for run_id in run_ids]
        for run in [listing.run for listing in await store.runs() if listing.run.status != "running"]:
            if days is not None and (datetime.now(UTC) - run.started).total_seconds() > days * 24 * 3600:
                doomed.append(run)
        for run_id in dict.fromkeys(run.run_id for run in doomed):
            await store.delete(run_id)
            notices.print(f"Deleted run {run_id}.")


async def print_runs(*, as_json: bool) -> None:
    async with Store.open() as store:
        listings = await store.runs()
    runs = [
        {
            "run_id": listing.run.run_id,
            "started": listing.run.started.isoformat(),
            "benchmark": listing.run.settings.benchmark,
            "agents": ", ".join(entrant.name for entrant in listing.run.participants.values()),
            "status": listing.run.status,
            "error": listing.run.error,
            "regraded_from": listing.run.regraded_from,
            "planned_trials": listing.run.planned_trials,
            "trials": listing.trials,
            "passed": listing.passed,
        }
        for listing in listings
    ]
    if as_json:
        return print_json(runs)
    print_table(
        ("Run", "Benchmark", "Agent", "Status", "Trials", "Passed"),
        [
            (r["run_id"], r["benchmark"], r["agents"], r["status"], f"{r['trials']}/{r['planned_trials']}", r["passed"])
            for r in runs
        ],
    )
