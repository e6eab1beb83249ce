"""The `green-agent` command."""

import gc
import importlib
import logging
import os
import pkgutil
import sys

import typer

from green_agent import BadRequest, GreenAgentError
from kickoff import commands

app = typer.Typer(
    help="Assess AI agents over A2A.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


@app.callback()
def prepare() -> None:
    from green_agent.environment import load_dotenv

    load_dotenv()


def main() -> None:
    gc.set_threshold(10_000, 3, 200)  # Trials make few cycles, and imports none that can be freed.
    sys.setswitchinterval(0.001)  # While a thread loads data, the event loop waits this long at every step.
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")  # A third of the SDK's CPU.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # Its own command line, which it can do without.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        app()
    except GreenAgentError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadRequest) else 3)
