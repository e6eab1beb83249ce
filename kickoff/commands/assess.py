from pathlib import Path
from typing import Annotated, Any

import typer

from kickoff.options import AsJson, agents_by_role, given_settings, with_settings
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def kickoff(
    scenario: Annotated[Path | None, typer.Argument(help="A scenario file. Without one, the demo.")] = None,
    show_logs: Annotated[bool, typer.Option("--show-logs", help="Show the agents' own output.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start a scenario's agents, run its assessment over A2A, and stop them."""
    from kickoff import terminal
    from kickoff.launcher import launch
    from kickoff.scenario import read_scenario

    with terminal.watching() as listener:
        row = run_stoppably(launch(read_scenario(scenario), listener, show_logs=show_logs))
    terminal.print_row(row, as_json=as_json)


@app.command()
@with_settings
def run(
    benchmark: Annotated[str, typer.Argument(help="A name from `green-agent list`.")],
    agent: Annotated[list[str], typer.Option(help="A URL, baseline, idle or llm:MODEL, perhaps after ROLE=.")],
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Run one assessment, without a server."""
    from green_agent.assessment import assess_agents
    from green_agent.deployment import Deployment
    from kickoff import terminal

    config = {"benchmark": benchmark, **given_settings(settings)}
    with terminal.watching() as listener:
        row = run_stoppably(assess_agents(config, agents_by_role(agent), listener, Deployment()))
    terminal.print_row(row, as_json=as_json)
