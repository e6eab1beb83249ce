"""What figures need from a result. Those of 100,000 trials fit in memory, where whole results would take a gigabyte."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from green_agent.core.calls import CallCounts
from green_agent.core.result import Outcome, Result, Section
from green_agent.core.trial import Fault, Usage


@dataclass(slots=True)
class Outline:
    task_id: str
    attempt: int
    tags: tuple[tuple[str, str], ...]
    story: str | None
    section: Section | None
    outcome: Outcome
    cause: str | None
    fault: Fault | None
    passed_strict: bool | None
    partial_credit: float
    floor: bool | None
    false_claim: bool | None
    checks_left_out: bool
    key_defect: str | None
    flags: tuple[str, ...]
    figures: Mapping[str, float]
    calls: CallCounts | None
    turns: int
    tool_calls: int
    reply_seconds: float
    participant: Usage
    evaluator: Usage


def outlined(results: Iterable[Result]) -> list[Outline]:
    known: dict[Any, Any] = {}

    def shared(value: Any) -> Any:
        return known.setdefault(value, value)

    def outline(result: Result) -> Outline:
        grade, effort = result.grade, result.effort
        return Outline(
            task_id=result.task_id,
            attempt=result.attempt,
            tags=shared(tuple(result.tags.items())),
            story=result.story,
            section=shared(result.section),
            outcome=result.outcome,
            cause=result.cause,
            fault=shared(result.fault),
            passed_strict=result.passed_strict,
            partial_credit=result.partial_credit,
            floor=result.floor,
            false_claim=grade.false_claim if grade else None,
            checks_left_out=bool(grade and grade.passed and any(check.passed is None for check in grade.checks)),
            key_defect=grade.key_defect if grade else None,
            flags=grade.flags if grade else (),
            figures=grade.figures if grade else {},
            calls=shared(result.calls),
            turns=effort.turns,
            tool_calls=effort.tool_calls,
            reply_seconds=effort.reply_seconds,
            participant=shared(effort.participant),
            evaluator=shared(effort.evaluator),
        )

    return list(map(outline, results))
