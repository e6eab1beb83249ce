from typing import Annotated

import typer

from kickoff.options import AsJson, RunId, Temporal, ToolsPort, ToolsUrl, agents_by_role
from kickoff.running import run_stoppably

app = typer.Typer()

Concurrency = Annotated[str | None, typer.Option(metavar="N", help="Trials in flight.")]
CostBudget = Annotated[str | None, typer.Option(metavar="DOLLARS", help="A new budget for the whole run.")]
TokenBudget = Annotated[str | None, typer.Option(metavar="TOKENS", help="A new budget for the whole run.")]


@app.command()
def runs(
    delete: Annotated[list[str] | None, typer.Option(metavar="RUN", help="Delete this run first.")] = None,
    delete_older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", min=0, help="Delete the runs begun longer ago first.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the stored runs, newest first, or delete some."""
    from kickoff import listings

    if delete or delete_older_than is not None:
        run_stoppably(listings.delete_runs(delete or [], delete_older_than))
    run_stoppably(listings.print_runs(as_json=as_json))


@app.command()
def resume(
    run_id: RunId,
    retry_faults: Annotated[
        bool, typer.Option("--retry-faults", help="Replay the participant's faults too. The row says so.")
    ] = False,
    agent: Annotated[list[str] | None, typer.Option(help="The participant's new URL, perhaps after ROLE=.")] = None,
    concurrency: Concurrency = None,
    cost_budget: CostBudget = None,
    token_budget: TokenBudget = None,
    tools_url: ToolsUrl = None,
    tools_port: ToolsPort = None,
    temporal: Temporal = None,
    as_json: AsJson = False,
) -> None:
    """Play a run's missing and unscored trials."""
    from green_agent.deployment import Deployment
    from green_agent.resuming import resume_run
    from kickoff import terminal

    changes = {"concurrency": concurrency, "cost_budget": cost_budget, "token_budget": token_budget}
    agents, deployment = (
        agents_by_role(agent or []),
        Deployment(tools_url=tools_url, tools_port=tools_port, temporal=temporal),
    )
    with terminal.watching() as listener:
        row = run_stoppably(resume_run(run_id, changes, agents, listener, deployment, retry_faults=retry_faults))
    terminal.print_row(row, as_json=as_json)


@app.command()
def regrade(
    run_id: RunId,
    judge_llm: Annotated[str | None, typer.Option(metavar="MODEL", help='Another judge, or "none".')] = None,
    judge_panel: Annotated[str | None, typer.Option(metavar="MODELS", help="More judges, separated by commas.")] = None,
    judge_repeats: Annotated[str | None, typer.Option(metavar="N", help="How often each judge is asked.")] = None,
    concurrency: Concurrency = None,
    cost_budget: CostBudget = None,
    token_budget: TokenBudget = None,
    as_json: AsJson = False,
) -> None:
    """Grade a run's trials again, as a new run, and list the verdicts that changed."""
    from green_agent.regrading import regrade_run
    from kickoff import listings, terminal

    changes = {"judge_llm": judge_llm, "judge_panel": judge_panel, "judge_repeats": judge_repeats}
    changes |= {"concurrency": concurrency, "cost_budget": cost_budget, "token_budget": token_budget}
    with terminal.watching() as listener:
        regraded = run_stoppably(regrade_run(run_id, changes, listener))
    listings.print_changes(regraded.changes, terminal.notices if as_json else terminal.output)
    terminal.print_row(regraded.row, as_json=as_json)
