from pathlib import Path
from typing import Annotated, Any

import typer

from kickoff.options import (
    AsJson,
    BenchmarkName,
    Temporal,
    ToolsPort,
    ToolsUrl,
    agents_by_role,
    given_settings,
    with_settings,
)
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
    benchmark: BenchmarkName,
    agent: Annotated[list[str], typer.Option(help="A URL, baseline, idle or llm:MODEL, perhaps after ROLE=.")],
    fail_under: Annotated[
        str | None, typer.Option(metavar="RATE", help="Exit with 1 if the pass rate, from 0 to 100, is lower.")
    ] = None,
    fail_above: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Exit with 1 if this figure of the benchmark's is higher, or absent."),
    ] = None,
    tools_url: ToolsUrl = None,
    tools_port: ToolsPort = None,
    temporal: Temporal = None,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Run one assessment, without a server."""
    from green_agent.analysis.gates import Gates
    from green_agent.assessment import assess_agents
    from green_agent.deployment import Deployment
    from kickoff import terminal

    gates = Gates.read(fail_under, fail_above or ())
    config = {"benchmark": benchmark, **given_settings(settings)}
    deployment = Deployment(tools_url=tools_url, tools_port=tools_port, temporal=temporal)
    with terminal.watching() as listener:
        row = run_stoppably(assess_agents(config, agents_by_role(agent), listener, deployment))
    terminal.print_row(row, as_json=as_json)
    terminal.exit_if_missed(gates.missed(row))
