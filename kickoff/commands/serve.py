from typing import Any

import typer

from kickoff.options import CardUrl, Host, Port
from kickoff.running import serve_app

app = typer.Typer()


@app.command()
def serve(host: Host = "127.0.0.1", port: Port = 9009, card_url: CardUrl = None) -> None:
    """Serve the green agent."""
    from agent_cards import load_card
    from green_agent.server.app import create_app

    async def green_app(url: str) -> Any:
        return create_app(load_card("green"), url)

    serve_app("green-agent", green_app, host, port, card_url)
