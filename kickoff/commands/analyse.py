from pathlib import Path
from typing import Annotated, Literal

import typer

from kickoff.options import AsJson, RunId
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def report(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="One run, or several for a leaderboard.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, report-RUN.html.")
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Write one HTML page that shows the score, and why each trial failed."""
    import webbrowser

    from kickoff import saving

    path = run_stoppably(saving.save_report(runs, output))
    print(path)
    if show:
        webbrowser.open(path.as_uri())


@app.command()
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="The run before a change.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The run after it.")],
    fail_if_worse: Annotated[bool, typer.Option("--fail-if-worse", help="Exit with 1 if B is worse.")] = False,
    shared_tasks: Annotated[
        bool, typer.Option("--shared-tasks", help="Where the tasks differ, compare those that both runs have.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say whether run B is better than run A, task by task."""
    from green_agent.analysis import comparison
    from kickoff import terminal

    found = run_stoppably(comparison.compare(a, b, shared_tasks=shared_tasks))
    if as_json:
        terminal.print_json(found)
    else:
        terminal.print_summary([*comparison.describe(found), terminal.report_hint(a, b)])
    if fail_if_worse and found["verdict"] == "worse":
        terminal.exit_if_missed(["B is worse than A."])


@app.command()
def export(
    run: RunId,
    form: Annotated[
        Literal["jsonl", "csv", "junit"] | None,
        typer.Option("--format", case_sensitive=False, help="By default, what FILE's ending says, or jsonl."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
) -> None:
    """Write a run's trials as JSON Lines, CSV or JUnit XML."""
    from kickoff import saving

    run_stoppably(saving.save_export(run, form, output))
