from collections import Counter
from typing import Annotated, Any

import typer

from kickoff.options import AsJson, RunId
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def review(
    run_id: RunId,
    critic_llm: Annotated[str | None, typer.Option(metavar="MODEL", help="By default, the run's judge.")] = None,
    defender_llm: Annotated[str | None, typer.Option(metavar="MODEL", help="By default, the critics' model.")] = None,
    critics: Annotated[int, typer.Option(min=1, max=10, help="Critics for each trial.")] = 3,
    rounds: Annotated[int, typer.Option(min=1, max=10, help="Rounds of one dispute, at most.")] = 2,
    task_ids: Annotated[str, typer.Option(help="Only these tasks, separated by commas.")] = "",
    token_budget: Annotated[int | None, typer.Option(min=1, help="Begin no trial once this is spent.")] = None,
    as_json: AsJson = False,
) -> None:
    """Have models look for passes that should not have been. No score changes."""
    from green_agent.review import review_run
    from kickoff import terminal

    options: dict[str, Any] = {"critics": critics, "rounds": rounds, "token_budget": token_budget}
    chosen = [task_id.strip() for task_id in task_ids.split(",") if task_id.strip()]
    work = review_run(run_id, critic_llm, defender_llm, task_ids=chosen, **options)
    found = run_stoppably(work, "Interrupted. The ledger has all that was said.")
    if as_json:
        return terminal.print_json(found)
    standings = Counter(dispute["standing"] for dispute in found["disputes"])
    lines = [
        "Reviewed {reviewed} of {passes} passes: ".format(**found)
        + ", ".join(f"{standings[name]} {name}" for name in ("flaw found", "did not converge", "withdrawn")),
        *(
            "{standing}, rank {rank}: task {task_id}, attempt {attempt}. {entries[0][text]}".format(**dispute)
            for dispute in found["disputes"]
            if dispute["standing"] != "withdrawn"
        ),
        *[f"Exchanges in which a model failed: {found['model_failures']}"] * bool(found["model_failures"]),
    ]
    terminal.print_summary([*lines, terminal.report_hint(run_id)])
