import typer

from kickoff.options import AsJson
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def runs(as_json: AsJson = False) -> None:
    """List the stored runs, newest first."""
    from kickoff import listings

    run_stoppably(listings.print_runs(as_json=as_json))
