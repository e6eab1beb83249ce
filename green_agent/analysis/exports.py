"""A run's trials as JSON Lines, CSV or JUnit XML."""

import csv
import io
import re
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any
from xml.etree import ElementTree

import pydantic_core

from green_agent.analysis.stored import unfinished
from green_agent.core.errors import one_line
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.engine.store import Store

LONGEST_CELL = 32_000  # Excel holds 32,767 characters.
# Also after a semicolon, where much of the world's Excel starts a new cell whatever the quotes say.
FORMULA_START = re.compile(r'(^|;)(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
NOT_XML = re.compile(r"[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


async def export(run_id: str) -> AsyncIterator[dict[str, Any]]:
    """Each stored trial of a run, whole, as `green-agent export` writes it on one line."""
    async with Store.open() as store:
        async for record in _whole_trials(store, await store.run(run_id)):
            yield record


async def json_lines(store: Store, run: Run) -> AsyncIterator[bytes]:
    async for record in _whole_trials(store, run):
        # In ASCII, since some readers also end a line at U+2028.
        yield pydantic_core.to_json(record, ensure_ascii=True, inf_nan_mode="strings") + b"\n"


async def spreadsheet(store: Store, run: Run) -> AsyncIterator[bytes]:
    rows = [_flat(run, result) for result in await store.results(run.run_id)]
    blank = _flat(run, Result(task_id="", attempt=0, position=0, grade=None))
    columns = list(dict.fromkeys(column for row in (blank, *rows) for column in row))
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in (columns, *(map(row.get, columns) for row in rows)))
    yield text.getvalue().encode("utf-8-sig")  # Without the mark, Excel guesses another encoding.


async def junit(store: Store, run: Run) -> AsyncIterator[bytes]:
    results, benchmark = await store.results(run.run_id), run.settings.benchmark
    suites = ElementTree.Element("testsuites")
    suite = _element(suites, "testsuite", name=benchmark, timestamp=f"{run.started:%Y-%m-%dT%H:%M:%S}")
    _element(_element(suite, "properties"), "property", name="run_id", value=run.run_id)
    for result in results:
        name = result.task_id + f" [trial {result.attempt + 1}]" * (run.settings.num_trials > 1)
        case = _element(suite, "testcase", classname=benchmark, name=name, time=f"{result.effort.reply_seconds:.3f}")
        if result.outcome != "passed":
            reasons = "\n".join(_reasons(result))
            kind = "error" if result.outcome == "unscored" else "failure"
            _element(case, kind, reasons, type=result.cause or "unscored", message=one_line(reasons))
    if missing := unfinished(run, len(results)):  # Or CI would show half a run as all green.
        case = _element(suite, "testcase", classname=benchmark, name="The run finished")
        _element(case, "error", run.error or "", type="unfinished", message=missing)
    for total, path in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        suite.set(total, str(len(suite.findall(path))))
    suite.attrib.update(skipped="0", time=f"{run.seconds:.3f}")
    ElementTree.indent(suites)
    yield ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n"


FORMATS: dict[str, Callable[[Store, Run], AsyncIterator[bytes]]] = {
    "jsonl": json_lines,
    "csv": spreadsheet,
    "junit": junit,
}


async def _whole_trials(store: Store, run: Run) -> AsyncIterator[dict[str, Any]]:
    async for result, trial in store.records(run.run_id):
        yield _verdict(run, result) | result.model_dump(mode="json") | {"trial": trial.model_dump(mode="json")}


def _verdict(run: Run, result: Result) -> dict[str, Any]:
    return {
        "run_id": run.run_id,
        "benchmark": run.settings.benchmark,
        "task_id": result.task_id,
        "attempt": result.attempt,
        "outcome": result.outcome,
        "cause": result.cause,
        "passed_strict": result.passed_strict,
        "partial_credit": result.partial_credit,
    }


def _flat(run: Run, result: Result) -> dict[str, Any]:
    grade, effort = result.grade, result.effort
    return {
        **_verdict(run, result),
        "false_claim": grade and grade.false_claim,
        "reasons": " | ".join(_reasons(result)),
        "flags": grade and " ".join(grade.flags),
        "key_defect": grade and grade.key_defect,
        "turns": effort.turns,
        "tool_calls": effort.tool_calls,
        "reply_seconds": round(effort.reply_seconds, 6),
        **{f"participant_{name}": amount for name, amount in effort.participant},
        **{f"evaluator_{name}": amount for name, amount in effort.evaluator},
        **{f"tag:{name}": value for name, value in result.tags.items()},
        **{f"figure:{name}": figure for name, figure in (grade.figures if grade else {}).items()},
    }


def _reasons(result: Result) -> Iterator[str]:
    if result.fault:
        yield f"Fault of the {result.fault.party}: {result.fault.message}"
    for check in result.grade.failures() if result.grade and not result.fault else ():
        yield f"{check.name}: {check.evidence or 'failed'}"
        for field in check.differences:
            yield f"{'.'.join(field.path)}: wanted {field.wanted or 'no change'}, got {field.actual or 'no change'}"


def _cell(value: object) -> object:
    return FORMULA_START.sub(r"\1'", one_line(value, LONGEST_CELL)) if isinstance(value, str) else value


def _element(parent: ElementTree.Element, tag: str, text: str = "", /, **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {k: NOT_XML.sub("\ufffd", v) for k, v in attributes.items()})
    element.text = NOT_XML.sub("\ufffd", text)
    return element
