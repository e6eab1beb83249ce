"""The `green-agent` command. Each command imports what it needs when it runs, so that the others start fast."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
import uvloop

from green_agent import BadRequest, GreenAgentError
from green_agent.environment import load_dotenv
from kickoff.options import agents_by_role, given_settings, with_settings

T = TypeVar("T")

app = typer.Typer(
    help="Assess AI agents over A2A.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
data_app = typer.Typer(help="Benchmark data.", no_args_is_help=True)
app.add_typer(data_app, name="data")

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
CardUrl = Annotated[str | None, typer.Option(help="The URL that the card advertises.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


@app.command()
def serve(host: Host = "127.0.0.1", port: Port = 9009, card_url: CardUrl = None) -> None:
    """Serve the green agent."""
    from agent_cards import load_card
    from green_agent.server.app import create_app

    async def green_app(url: str) -> Any:
        return create_app(load_card("green"), url)

    _serve("green-agent", green_app, host, port, card_url)


@app.command()
def white(
    name: Annotated[str, typer.Argument(help="baseline, idle, or llm with --model.")],
    host: Host = "127.0.0.1",
    port: Port = 9019,
    card_url: CardUrl = None,
    model: Annotated[str | None, typer.Option(help="The litellm model of the llm agent.")] = None,
) -> None:
    """Serve a bundled participant."""
    from green_agent.engine.catalogue import participant_app

    agent = f"{name}:{model}" if model else name
    _serve(agent, lambda url: participant_app(agent, url), host, port, card_url)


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
        row = _run(launch(read_scenario(scenario), listener, show_logs=show_logs))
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
    from kickoff import terminal

    config = {"benchmark": benchmark, **given_settings(settings)}
    with terminal.watching() as listener:
        row = _run(assess_agents(config, agents_by_role(agent), listener))
    terminal.print_row(row, as_json=as_json)


@app.command("list")
def list_benchmarks(as_json: AsJson = False) -> None:
    """List the installed benchmarks."""
    from kickoff import listings

    listings.print_benchmarks(as_json=as_json)


@app.command()
def runs(as_json: AsJson = False) -> None:
    """List the stored runs, newest first."""
    from kickoff import listings

    _run(listings.print_runs(as_json=as_json))


@data_app.command()
def fetch(name: Annotated[str, typer.Argument(help="A data set, such as tau2.")], as_json: AsJson = False) -> None:
    """Download a benchmark's data, and print its folder."""
    from green_agent.engine.catalogue import find_data
    from kickoff import terminal

    folder = str(find_data(name).fetch())
    if as_json:
        terminal.print_json({"name": name, "path": folder})
    else:
        print(folder)


def _serve(name: str, create: Callable[[str], Awaitable[Any]], host: str, port: int, card_url: str | None) -> None:
    from green_agent import hosting

    async def serve_app() -> None:
        with hosting.listen(host, port) as socket:
            url = hosting.url_of(socket)
            served = await create(card_url or url)
            print(f"{name} is listening at {url}", file=sys.stderr, flush=True)
            await hosting.serve(served, socket)

    logging.getLogger("green_agent").setLevel(logging.INFO)
    uvloop.run(serve_app())


def _run(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM and a closed terminal unwind the work as Ctrl-C does, so that what it started is stopped."""

    async def stoppable() -> T:
        task = asyncio.ensure_future(work)
        for signal_number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signal_number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(signal_number, task.cancel)
        return await task

    try:
        return uvloop.run(stoppable())
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise GreenAgentError("Interrupted. Finished trials are stored.") from None


def main() -> None:
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")  # A third of the SDK's CPU.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        load_dotenv()
        app()
    except GreenAgentError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadRequest) else 3)
