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
    judge_llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Measure this judge on the labelled cases instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Test a benchmark's grader with right, wrong and trivial play. Needs no model."""
    from green_agent.analysis.audit import audit
    from green_agent.analysis.audit.judges import audit_judge
    from kickoff import audit_view, terminal

    tasks = {"split": split, "task_ids": task_ids, "num_tasks": num_tasks, "seed": seed}
    if judge_llm:
        return audit_view.print_judge(
            run_stoppably(audit_judge(benchmark, judge_llm=judge_llm, **tasks)), as_json=as_json
        )
    findings = run_stoppably(audit(benchmark, **tasks))
    audit_view.print_findings(findings, as_json=as_json)
    terminal.exit_if_missed(findings.shortfalls)
