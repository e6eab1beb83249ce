"""An audit's findings, for the terminal."""

from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

from rich.text import Text

from green_agent.analysis.audit.checklist import checklist
from green_agent.analysis.audit.findings import Findings, Probe
from green_agent.core.errors import one_line
from kickoff.terminal import output, print_json, print_table

TASK_LIST_WIDTH = 24
HEADINGS = {
    "solution": "Should pass, but fails",
    "damage": "Damaged, but passes",
    "trivial": "No attempt, but passes",
    "baseline": "Passes (not gated)",
}


def print_findings(findings: Findings, *, as_json: bool) -> None:
    items = checklist(findings)
    if as_json:
        verdict = {"sound": not findings.shortfalls, "shortfalls": findings.shortfalls}
        return print_json({**verdict, **asdict(findings), "checklist": [asdict(item) for item in items]})

    output.print(f"{findings.benchmark}, version {findings.version}: {findings.tasks} tasks\n", style="bold")
    for kind, heading in HEADINGS.items():
        if rows := [_row(name, probe) for name, probe in findings.probes.items() if probe.kind == kind]:
            print_table((heading, "Published", "Strict", "Tasks"), rows)
            output.print()
    for note in _notes(findings):
        output.print(note, soft_wrap=True)

    measured = [item for item in items if item.answer != "not measured"]
    output.print()
    print_table(("Item", "Agentic Benchmark Checklist", ""), [(i.id, i.question, i.answer) for i in measured])
    output.print(f"The other {len(items) - len(measured)} items are not measured; --json lists them.\n")
    if not findings.shortfalls:
        output.print("The strict grade withstands every probe that could be tried.", style="bold green")


def print_judge(found: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        return print_json(found)

    def row(name: str, measure: dict[str, Any]) -> tuple[object, ...]:
        rate = (
            "{rate:.0f}% ({interval[0]:.0f} to {interval[1]:.0f})".format(**measure)
            if measure["cases"]
            else "not measured"
        )
        return name.replace("_", " "), measure["cases"], rate, _some(measure["wrong"])

    print_table(
        (", ".join(found["judges"]), "Cases", "Rate (95%)", "Wrong"), [row(*m) for m in found["measures"].items()]
    )


def _row(name: str, probe: Probe) -> tuple[object, ...]:
    strict = Text(f"{len(probe.strict)}/{probe.kept}", style="bold red" if probe.falls_short else "")
    awaiting = f" ({len(probe.left_to_judge)} if a judge agrees)" * bool(probe.left_to_judge)
    return name, f"{len(probe.published)}/{probe.tried}{awaiting}", strict, _some(probe.strict or probe.published)


def _notes(findings: Findings) -> Iterator[str]:
    yield from findings.not_measured
    if calls := findings.failing_calls:
        writes = f" Writes among them: {_some(findings.failing_writes)}." * bool(findings.failing_writes)
        yield f"The world refuses {sum(map(len, calls.values()))} reference calls in {len(calls)} tasks.{writes}"
    for category, count in findings.abstaining.items():
        yield f"Doing nothing is declared right in {count} tasks of {one_line(category)}."
    if findings.unrepeatable:
        yield f"The same moves went differently a second time in {_some(findings.unrepeatable)}."
    for label, reasons in (
        ("Broken key, left out of the strict grade", findings.broken_keys),
        ("The prompt gives away the key", findings.leaked_keys),
        ("The benchmark's code raised an error", findings.crashes),
    ):
        if reasons:
            first = next(iter(reasons))
            yield f"{label}: {_some(reasons)}. In {one_line(first, 60)}: {one_line(reasons[first])}"


def _some(task_ids: Collection[str]) -> str:
    """As many as fit on a line; --json has them all."""
    shown: list[str] = []
    for task_id in task_ids:
        if shown and len(", ".join([*shown, task_id])) > TASK_LIST_WIDTH:
            return f"{', '.join(shown)}, …"
        shown.append(one_line(task_id, TASK_LIST_WIDTH))
    return ", ".join(shown)
