from typing import Annotated

import typer

from kickoff.options import AsJson, BenchmarkName
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def audit(
    benchmark: BenchmarkName,
    split: Annotated[str | None, typer.Option(help="Which of the benchmark's task sets.")] = None,
    task_ids: Annotated[str | None, typer.Option(help="Only these tasks, separated by commas.")] = None,
    num_tasks: Annotated[int | None, typer.Option(help="Only the first N tasks.")] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of generated tasks.")] = None,
    as_json: AsJson = False,
) -> None:
    """Test a benchmark's grader with right, wrong and trivial play. Needs no model."""
    from green_agent.analysis.audit import audit
    from kickoff import audit_view, terminal

    findings = run_stoppably(audit(benchmark, split=split, task_ids=task_ids, num_tasks=num_tasks, seed=seed))
    audit_view.print_findings(findings, as_json=as_json)
    terminal.exit_if_missed(findings.shortfalls)
