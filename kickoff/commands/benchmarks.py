import shlex
from pathlib import Path
from typing import Annotated

import typer

from kickoff.options import AsJson

app = typer.Typer()
data_app = typer.Typer(help="Benchmark data.", no_args_is_help=True)
app.add_typer(data_app, name="data")

NEVER_RUN = "reachable, never run"


@app.command("list")
def list_benchmarks(as_json: AsJson = False) -> None:
    """List the installed benchmarks, and those within reach through other frameworks."""
    from green_agent.engine.catalogue import all_benchmarks, outside_benchmarks
    from kickoff import terminal

    fields = "name", "version", "description", "roles", "splits"
    rows = [{**{field: getattr(b, field) for field in fields}, "status": "run here"} for b in all_benchmarks()]
    for name, description, tried in outside_benchmarks():
        known = {"name": name, "description": description, "roles": [], "splits": []}
        rows.append({**dict.fromkeys(fields), **known, "status": "run here" if tried else NEVER_RUN})
    if as_json:
        return terminal.print_json(rows)
    for status, heading in ("run here", "Run here"), (NEVER_RUN, NEVER_RUN.capitalize()):
        lines = [(row["name"], row["description"] + _splits(row["splits"])) for row in rows if row["status"] == status]
        if lines:
            terminal.print_table((heading, "About"), lines)
            terminal.output.print()


def _splits(splits: list[str]) -> str:
    return f" Splits: {', '.join(splits)}." if len(splits) > 1 else ""


@app.command()
def new(name: Annotated[Path, typer.Argument(help="The benchmark's name, and that of its new folder.")]) -> None:
    """Start a benchmark of your own, from a small one that works."""
    from kickoff import scaffold

    scaffold.create(name)
    folder = shlex.quote(str(name) if len(name.parts) > 1 else f"./{name}")
    print(f"Created {folder}. Next:\n  green-agent audit {folder}\n  green-agent run {folder} --agent URL")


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
