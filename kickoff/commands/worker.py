import sys
from typing import Annotated

import typer

from kickoff.options import Offered, ToolsPort, ToolsUrl
from kickoff.running import run_stoppably

app = typer.Typer()


@app.command()
def worker(
    temporal: Annotated[str, typer.Option(metavar="ADDRESS", help="The Temporal server.")],
    slots: Annotated[int, typer.Option(min=1, help="Trials in flight on this worker, at most.")] = 100,
    benchmark: Offered = None,
    tools_url: ToolsUrl = None,
    tools_port: ToolsPort = None,
) -> None:
    """Play the trials of runs that were started with --temporal."""
    from green_agent.cluster.protocol import connect
    from green_agent.deployment import Deployment
    from green_agent.engine.catalogue import open_benchmark

    offered = [open_benchmark(source) for source in benchmark or ()]

    async def join() -> None:
        client = await connect(temporal)
        from green_agent.cluster.worker import work

        print(f"The worker has joined {temporal}", file=sys.stderr, flush=True)
        await work(client, Deployment(benchmarks=offered, tools_url=tools_url, tools_port=tools_port), slots)

    run_stoppably(join(), "Stopped. Other workers take over its trials.")
