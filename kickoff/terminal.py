"""What people see. Results go to standard output, and all else to standard error. No text is read as markup."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from green_agent.analysis.row import SCHEMA_VERSION
from green_agent.analysis.summary import summarise
from green_agent.assessment import Listener
from green_agent.core.errors import one_line
from green_agent.engine.runner import Progress

BAR_WIDTH = 20
MOST_GROUPS = 25

output = Console(markup=False, highlight=False, emoji=False)
notices = Console(stderr=True, markup=False, highlight=False, emoji=False)


def print_json(document: object) -> None:
    sys.stdout.write(json.dumps(document, indent=2) + "\n")


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, no_wrap=index == 0, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
    output.print(table)


def print_row(row: dict[str, Any], *, as_json: bool) -> None:
    if as_json or row.get("schema_version") != SCHEMA_VERSION or "benchmark_version" not in row:
        return print_json(row)
    groups = row["metrics"]["groups"]
    for tag in dict.fromkeys(group["tag"] for group in groups):
        members = [group for group in groups if group["tag"] == tag]
        lines = [(one_line(g["value"], 60), f"{g['score']:g}/{g['max_score']}", _bar(g["pass_rate"])) for g in members]
        if 1 < len(lines) <= MOST_GROUPS:
            print_table((one_line(tag.capitalize(), 60), "Passed", ""), lines)
            output.print()
    print_summary([*summarise(row), report_hint(row["run_id"])])


def print_summary(lines: Sequence[str]) -> None:
    headline, *details = (one_line(line, 2000) for line in lines)
    output.print(headline, style="bold", soft_wrap=True)
    output.print("\n".join(details), soft_wrap=True)


def report_hint(*run_ids: str) -> str:
    return f"See why: green-agent report {' '.join(run_ids)} --open"


def exit_if_missed(gates: Iterable[str]) -> None:
    if missed := [f"Gate missed: {gate}" for gate in gates]:
        notices.print("\n".join(missed), style="red", soft_wrap=True)
        sys.exit(1)


def _bar(rate: float) -> Text:
    filled = round(BAR_WIDTH * rate / 100)
    return Text.assemble(("█" * filled, "green"), ("░" * (BAR_WIDTH - filled), "dim"), f" {rate:3.0f}%")


@contextlib.contextmanager
def watching() -> Iterator[Listener]:
    """A progress bar, where there is a terminal to draw it on."""
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), "{task.fields[note]}", progress.TimeElapsedColumn()
    bar = progress.Progress("Trials", *columns, console=notices, transient=True, disable=not notices.is_terminal)
    trials = bar.add_task("", note="")

    def show(now: Progress) -> None:
        bar.start()  # Not earlier: a first run draws the bar of its download before this one.
        bar.update(trials, total=now.total, completed=now.done, note=f"{now.passed} passed")

    try:
        yield Listener(show, lambda warning: notices.print(f"Warning: {warning}", style="yellow", soft_wrap=True))
    finally:
        if bar.live.is_started:
            bar.stop()
