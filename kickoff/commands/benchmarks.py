from typing import Annotated

import typer

from kickoff.options import AsJson

app = typer.Typer()
data_app = typer.Typer(help="Benchmark data.", no_args_is_help=True)
app.add_typer(data_app, name="data")


@app.command("list")
def list_benchmarks(as_json: AsJson = False) -> None:
    """List the installed benchmarks."""
    from kickoff import listings

    listings.print_benchmarks(as_json=as_json)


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
