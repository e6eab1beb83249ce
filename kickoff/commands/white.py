from typing import Annotated

import typer

from kickoff.options import CardUrl, Host, Port
from kickoff.running import serve_app

app = typer.Typer()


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
    serve_app(agent, lambda url: participant_app(agent, url), host, port, card_url)
