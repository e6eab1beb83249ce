"""The options that commands share. Those for settings are taken from the settings model itself."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

import green_agent
from green_agent import BadRequest

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

Host = Annotated[str, typer.Option(envvar="HOST", help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, envvar="AGENT_PORT", help="The port to listen on.")]
CardUrl = Annotated[str | None, typer.Option(envvar="AGENT_URL", help="The URL that the card advertises.")]
ToolsUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="This machine as participants reach it, for tools over MCP.")
]
ToolsPort = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Listen for MCP on this port, if not on that of --tools-url.")
]
Temporal = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Let this Temporal server's workers play.")]
Offered = Annotated[list[str] | None, typer.Option(metavar="PATH", help="Offer this benchmark too. May be repeated.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="An id from `green-agent runs`.")]
BenchmarkName = Annotated[str, typer.Argument(help="A name from `green-agent list`, or the path of your own.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def with_settings(command: CommandT) -> CommandT:
    """Replace a command's `**settings` with options. They stay text: the model alone reads and checks values."""
    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    invoked = command.__name__ in sys.argv  # Any other command's help can do without importing pydantic.
    for name, field in green_agent.Settings.model_fields.items() if invoked else ():
        if name not in signature.parameters:
            shown = False if field.default is None else str(field.default)
            option = typer.Option(
                help=field.description, metavar="VALUE", show_default=shown, rich_help_panel="Settings"
            )
            kind = list[str] | None if name == "task_ids" else str | None
            parameters.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
                )
            )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def given_settings(options: dict[str, Any]) -> dict[str, Any]:
    return {**options, "task_ids": ",".join(options["task_ids"] or ()) or None}


def agents_by_role(agents: list[str]) -> dict[str | None, str]:
    """`ROLE=AGENT`, or `AGENT` alone for the benchmark's only role."""
    by_role: dict[str | None, str] = {}
    for agent in agents:
        role, equals, rest = agent.partition("=")
        named = equals and ":" not in role
        if (key := role if named else None) in by_role:
            raise BadRequest("Two agents are given for one role.")
        by_role[key] = rest if named else agent
    return by_role
