"""The tables behind `list` and `runs`."""

from green_agent.engine.catalogue import all_benchmarks
from green_agent.engine.store import Store
from kickoff.terminal import print_json, print_table


def print_benchmarks(*, as_json: bool) -> None:
    fields = "name", "version", "description", "roles", "splits"
    benchmarks = all_benchmarks()
    if as_json:
        return print_json([{field: getattr(benchmark, field) for field in fields} for benchmark in benchmarks])
    print_table(("Benchmark", "Splits", "About"), [(b.name, ", ".join(b.splits), b.description) for b in benchmarks])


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
