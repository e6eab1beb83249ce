from typing import Annotated, Any

import typer

from green_agent.server.policy import MOST_RUNS, MOST_TRIALS, Policy
from kickoff.options import CardUrl, Host, Offered, Port, Temporal
from kickoff.running import serve_app

app = typer.Typer()


def _access(*names: str, help: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="What callers may do", **details)


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 9009,
    card_url: CardUrl = None,
    benchmark: Offered = None,
    tools_url: Annotated[
        str | None, typer.Option(help="This server as participants reach it for MCP tools, if not at the card's URL.")
    ] = None,
    temporal: Temporal = None,
    first_generation: Annotated[
        bool, typer.Option("--first-generation", help="Take battles, and serve a launcher's /status and /reset.")
    ] = False,
    no_auth: Annotated[bool, _access("--no-auth", help="Serve a network without a token, one run at a time.")] = False,
    no_push: Annotated[bool, _access("--no-push", help="Call no webhooks.")] = False,
    allow_model: Annotated[
        list[str] | None, _access(metavar="PATTERN", help="Only these models, as in openai/*. May be repeated.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, _access(metavar="HOST", help="Participants and callbacks only here. May be repeated.")
    ] = None,
    cost_budget: Annotated[float | None, _access(min=0.0001, help="US dollars for one request, at most.")] = None,
    token_budget: Annotated[int | None, _access(min=1, help="Tokens for one request, at most.")] = None,
    max_trials: Annotated[int, _access(min=1, help="Trials in one request.")] = MOST_TRIALS,
    max_runs: Annotated[int, _access(min=1, help="Runs at once.")] = MOST_RUNS,
) -> None:
    """Serve the green agent."""
    from green_agent.deployment import Deployment
    from green_agent.environment import Environment

    token = Environment().token
    policy = Policy(
        token=token.get_secret_value().strip() if token else None,
        no_auth=no_auth,
        models=allow_model or (),
        cost_budget=cost_budget,
        token_budget=token_budget,
        most_trials=max_trials,
        most_runs=max_runs,
        push=not no_push,
        battles=first_generation,
    )
    policy.check_host(host)

    from agent_cards import load_card
    from green_agent.engine.catalogue import open_benchmark
    from green_agent.server.app import create_app
    from green_agent.server.logs import log_as_json

    log_as_json()
    offered = [open_benchmark(source) for source in benchmark or ()]

    async def green_app(url: str) -> Any:
        deployment = Deployment(
            benchmarks=offered,
            participant_hosts=allow_host or (),
            tools_url=tools_url or url,
            serves_tools=True,
            temporal=temporal,
        )
        return create_app(load_card("green"), url, deployment, policy)

    serve_app("green-agent", green_app, host, port, card_url)
