"""What only the operator decides. No request can set any of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Benchmark


@dataclass(frozen=True)
class Deployment:
    benchmarks: Sequence[Benchmark[Any]] = ()
    """On offer beside the installed ones."""
    participant_hosts: Sequence[str] = ()
    """If there are any, participants must be at one of them."""
    tools_url: str | None = None
    """Where participants reach the MCP endpoints."""
    tools_port: int | None = None
    """The port to listen on for them, if it is not that of `tools_url`."""
    serves_tools: bool = False
    """Whether this process already answers at `tools_url`."""
    temporal: str | None = None
    """The address of the Temporal server whose workers play the trials."""
