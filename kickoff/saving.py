"""The files behind `report` and `export`."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from green_agent import BadRequest
from green_agent.analysis.exports import FORMATS
from green_agent.analysis.stored import unfinished
from green_agent.engine.store import Store

ENDINGS = {".csv": "csv", ".xml": "junit"}


async def save_report(run_ids: Sequence[str], path: Path | None) -> Path:
    from green_agent.analysis.report import write_report

    async with Store.open() as store:
        runs = [await store.run(run_id) for run_id in dict.fromkeys(run_ids)]
        more = f"-and-{len(runs) - 1}-more" * (len(runs) > 1)
        path = (path or Path(f"report-{runs[0].run_id}{more}.html")).absolute()
        with _created(path) as file:
            await write_report(store, runs, file)
    return path


async def save_export(run_id: str, form: str | None, path: Path | None) -> None:
    write = FORMATS[form or ENDINGS.get(path.suffix.lower() if path else "", "jsonl")]
    async with Store.open() as store:
        run = await store.run(run_id)
        with _created(path) if path else contextlib.nullcontext(sys.stdout.buffer) as file:
            async for part in write(store, run):
                file.write(part)
        if warning := unfinished(run, len(await store.outcomes(run_id))):
            print(f"Warning: {warning}", file=sys.stderr)


@contextlib.contextmanager
def _created(path: Path) -> Iterator[BinaryIO]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            yield file
    except OSError as error:
        raise BadRequest(f"Cannot write {path}: {error.strerror}.") from None
