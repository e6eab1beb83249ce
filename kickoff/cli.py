"""The `green-agent` command."""

import importlib
import logging
import os
import pkgutil
import sys

import typer

from green_agent import BadRequest, GreenAgentError
from green_agent.environment import load_dotenv
from kickoff import commands

app = typer.Typer(
    help="Assess AI agents over A2A.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


def main() -> None:
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")  # A third of the SDK's CPU.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        load_dotenv()
        app()
    except GreenAgentError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadRequest) else 3)
