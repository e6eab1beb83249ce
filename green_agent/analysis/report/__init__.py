"""One HTML file that works offline. The overview is rendered here; trials are packed, and unpacked when opened."""

import asyncio
import base64
import gzip
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, BinaryIO

import jinja2
from markupsafe import Markup
from pydantic_core import to_json

from green_agent.analysis.disputes import read_disputes
from green_agent.analysis.report.overview import Overview, differing_tasks, leaderboard
from green_agent.analysis.stored import StoredRun
from green_agent.core.outline import Outline, outlined
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.core.trial import Trial
from green_agent.engine.store import Store

TRIALS_A_PACK = 50

_pages = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


async def write_report(store: Store, runs: Sequence[Run], file: BinaryIO) -> None:
    """No more than one pack of transcripts is in memory at a time."""
    style, script = ((files(__name__) / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    title = ", ".join(dict.fromkeys(run.settings.benchmark for run in runs))
    file.write(_render("head.html", title=title, style=Markup(style), script_hash=script_hash))
    overviews = []
    for number, run in enumerate(runs):
        results: list[Outline] = []
        pack: list[tuple[Result, Trial]] = []
        async for record in store.records(run.run_id):
            results += outlined(record[:1])
            pack.append(record)
            if len(pack) == TRIALS_A_PACK:
                file.write(await asyncio.to_thread(_packed, number, len(results), pack))
                pack = []
        file.write(_packed(number, len(results), pack) if pack else b"")
        overviews.append(Overview(await StoredRun.of(run, results), read_disputes(await store.ledger(run.run_id))))
    index = {"trialsAPack": TRIALS_A_PACK, "runs": [overview.index() for overview in overviews]}
    stored = [overview.stored for overview in overviews]
    boards = [(board, differing_tasks(board)) for board in leaderboard(stored)] if len(runs) > 1 else []
    file.write(_render("body.html", overviews=overviews, boards=boards, index=index, script=Markup(script)))


def _render(template: str, **values: Any) -> bytes:
    return _pages.get_template(template).render(values).encode(errors="replace")


def _packed(run: int, trials_so_far: int, pack: Sequence[tuple[Result, Trial]]) -> bytes:
    briefings = list(dict.fromkeys(text for _, trial in pack for text in trial.briefings.values()))
    trials = [
        {
            "result": result.model_dump(exclude={"verdicts"}),
            "trial": trial.model_dump(mode="json", exclude={"briefings"}, exclude_defaults=True),
            "briefings": {role: briefings.index(text) for role, text in trial.briefings.items()},
        }
        for result, trial in pack
    ]
    for record in trials:
        _spell_arguments(record["trial"])
    packed = gzip.compress(to_json({"briefings": briefings, "trials": trials}, inf_nan_mode="strings"), 3, mtime=0)
    name = f"pack-{run}-{(trials_so_far - 1) // TRIALS_A_PACK}"
    return f'<script type="application/gzip" id="{name}">{base64.b64encode(packed).decode()}</script>\n'.encode()


def _spell_arguments(trial: Any) -> None:
    """As text, since JavaScript would show 2.0 as 2, and round a large integer."""
    for call in (call for step in trial.get("steps", ()) for call in step.get("calls", ())):
        call["arguments"] = {name: to_json(value).decode() for name, value in call.get("arguments", {}).items()}
