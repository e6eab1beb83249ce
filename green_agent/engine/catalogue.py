"""Benchmarks and bundled participants: those installed as entry points, and those that the operator names."""

import difflib
import logging
from collections.abc import Collection, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from green_agent.core.benchmark import Benchmark, Data
from green_agent.core.errors import BadRequest, one_line
from green_agent.engine.local_code import load_local

logger = logging.getLogger(__name__)


@cache
def _installed(kind: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=f"green_agent.{kind}s"), key=str)}


def _unknown(kind: str, name: str, known: Collection[str]) -> BadRequest:
    close = difflib.get_close_matches(name[:100], known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return BadRequest(f"Unknown {kind} {one_line(name, 100)!r}.{hint} There are: {', '.join(known)}.")


def _load(kind: str, name: str) -> Any:
    if name not in _installed(kind):
        raise _unknown(kind, name, _installed(kind))
    try:
        return _installed(kind)[name].load()
    except Exception as error:
        raise BadRequest(f"The {kind} {name!r} cannot be loaded: {one_line(repr(error))}") from error


def is_installed(name: str) -> bool:
    return bool({name, name.partition("/")[0]} & _installed("benchmark").keys())


def find_benchmark(name: str, offered: Sequence[Benchmark[Any]] = ()) -> Benchmark[Any]:
    """By name alone, so this is safe for a request. `offered` are those that the operator has opened."""
    known = {benchmark.name: benchmark for benchmark in offered}
    family = name.partition("/")[0]
    if name not in known and name in _installed("benchmark"):
        known[name] = _load("benchmark", name)
    elif name not in known and family in _installed("benchmark"):
        known |= {part.name: part for part in _load("benchmark", family).parts}
    if name not in known:
        raise _unknown("benchmark", name, sorted({*known, *_installed("benchmark")}))
    return known[name]


def open_benchmark(source: str) -> Benchmark[Any]:
    """For the operator, who may also name a file or folder, or `SCHEME:ARGUMENT`.

    An opener is a function from that text to a benchmark, installed under a scheme or a file suffix.
    """
    scheme, colon, argument = source.partition(":")
    path = Path(source).expanduser().absolute()
    if colon and scheme in _installed("opener"):
        benchmark: Benchmark[Any] = _load("opener", scheme)(argument)
    elif (suffix := path.suffix.lower().lstrip(".")) in _installed("opener"):
        benchmark, source = _load("opener", suffix)(str(path)), str(path)
    elif not is_installed(source) and (suffix == "py" or (source and path.is_dir())):
        benchmark, source = load_local(path), str(path)
    elif not is_installed(source) and path.is_file():
        raise BadRequest(f"{path} holds no benchmark that can be read. Questions must be saved as CSV or JSON Lines.")
    else:
        return find_benchmark(source)
    benchmark.source = benchmark.source or source
    return benchmark


def all_benchmarks() -> list[Benchmark[Any]]:
    """One broken plug-in does not take the others with it."""
    found: dict[str, Benchmark[Any]] = {}
    for name in _installed("benchmark"):
        try:
            benchmark = find_benchmark(name)
            found |= {member.name: member for member in (benchmark, *benchmark.parts)}
        except BadRequest as error:
            logger.warning("%s", error)
    return [found[name] for name in sorted(found)]


def outside_benchmarks() -> list[tuple[str, str, bool]]:
    """What openers say that they reach: the text to name, a description, and whether it was ever run through them."""
    return [
        (source, description, attribute == "tried")
        for name in _installed("opener")
        for attribute in ("tried", "untried")
        for source, description in getattr(_load("opener", name), attribute, {}).items()
    ]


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
