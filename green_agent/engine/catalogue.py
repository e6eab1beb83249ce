"""The installed benchmarks and bundled participants, found through entry points."""

import difflib
import logging
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from green_agent.core.benchmark import Benchmark, Data
from green_agent.core.errors import BadRequest, one_line

logger = logging.getLogger(__name__)


@cache
def _installed(kind: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=f"green_agent.{kind}s"), key=str)}


def _load(kind: str, name: str) -> Any:
    entries = _installed(kind)
    if name not in entries:
        close = difflib.get_close_matches(name[:100], entries, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise BadRequest(f"Unknown {kind} {one_line(name, 100)!r}.{hint} Installed: {', '.join(entries)}.")
    try:
        return entries[name].load()
    except Exception as error:
        raise BadRequest(f"The {kind} {name!r} cannot be loaded: {one_line(repr(error))}") from error


def find_benchmark(name: str) -> Benchmark[Any]:
    benchmark: Benchmark[Any] = _load("benchmark", name)
    return benchmark


def all_benchmarks() -> list[Benchmark[Any]]:
    """One broken plug-in does not take the others with it."""
    found = []
    for name in _installed("benchmark"):
        try:
            found.append(find_benchmark(name))
        except BadRequest as error:
            logger.warning("%s", error)
    return found


def find_data(name: str) -> Data:
    """By its own name, or by that of a benchmark that uses it."""
    benchmarks = all_benchmarks()
    users = {benchmark.name: benchmark.data[0] for benchmark in benchmarks if len(benchmark.data) == 1}
    data_sets = {data.name: data for benchmark in benchmarks for data in benchmark.data}
    if not (found := data_sets.get(name) or users.get(name)):
        raise BadRequest(f"Unknown data set {one_line(name, 100)!r}. There are: {', '.join(data_sets)}.")
    return found


async def participant_app(agent: str, url: str) -> Any:
    """The ASGI app of a bundled participant: `NAME`, or `NAME:OPTION` as in `llm:openai/gpt-4.1`."""
    name, _, option = agent.partition(":")
    return await _load("participant", name)(url, option or None)
