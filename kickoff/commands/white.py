from typing import Annotated

import typer

from kickoff.options import AsJson, CardUrl, Host, Port
from kickoff.running import run_stoppably, serve_app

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


@app.command()
def check(
    url: Annotated[str, typer.Argument(help="Your agent's URL.")],
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds for one reply.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Find out whether an agent can be assessed, and what to mend if not."""
    from dataclasses import asdict

    from green_agent.participants.diagnosis import diagnose
    from kickoff import terminal

    findings = run_stoppably(diagnose(url, timeout))
    failures = [finding for finding in findings if not finding.passed]
    if as_json:
        terminal.print_json({"ready": not failures, "checks": list(map(asdict, findings))})
    else:
        terminal.print_table(
            ("Check", "", "Found"), [(f.check, "ok" if f.passed else "FAILS", f.detail) for f in findings]
        )
    terminal.exit_if_missed(f"{finding.check}. {finding.remedy}" for finding in failures)
