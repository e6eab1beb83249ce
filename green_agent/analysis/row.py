"""The result row. Every key is always present and keeps its type: one odd row breaks a whole leaderboard."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from green_agent.analysis import statistics
from green_agent.core.calls import CallCounts
from green_agent.core.outline import Outline
from green_agent.core.result import Section
from green_agent.core.run import Run
from green_agent.core.trial import UNKNOWN_USAGE, Usage

SCHEMA_VERSION = 1

Row = dict[str, Any]


def result_row(run: Run, results: Sequence[Outline]) -> Row:
    scored = [result for result in results if result.outcome != "unscored"]
    rewards = _task_means(scored, _passed)
    strict = _task_means(scored, _passed_strict)
    floors = _task_means(scored, lambda result: result.floor)
    floor_known = len(floors) == len(rewards)
    outcomes = Counter(result.outcome for result in results)
    best_case = _task_means(results, lambda result: result.outcome in ("passed", "unscored"))
    return {
        "schema_version": SCHEMA_VERSION,
        "run_id": run.run_id,
        "benchmark": run.settings.benchmark,
        "benchmark_version": run.benchmark_version,
        "domain": run.settings.benchmark.rpartition("/")[2],
        "score": _total(rewards),
        "max_score": len(rewards),
        "pass_rate": _rate(rewards.values()),
        "strict_score": _total(strict),
        "strict_max_score": len(strict),
        "strict_pass_rate": _rate(strict.values()),
        "floor_score": _total(floors) if floor_known else None,
        "floor": _rate(floors.values()) if floor_known else None,
        "standard": run.standard_settings and not outcomes["unscored"] and not run.faults_retried,
        "interval": _interval(scored, rewards),
        "bounds": [_rate(_task_means(results, _passed).values()), _rate(best_case.values())] if results else None,
        "pass_hat_k": _curve(scored, run.settings.num_trials, statistics.pass_hat_k),
        "pass_at_k": _curve(scored, run.settings.num_trials, statistics.pass_at_k),
        "counts": {
            "passed": outcomes["passed"],
            "failed": outcomes["failed"],
            "participant_faults": outcomes["participant_fault"],
            "unscored": outcomes["unscored"],
        },
        "task_rewards": rewards,
        "time_used": run.seconds,
        "metrics": _metrics(results, scored) | {"faults_retried": run.faults_retried},
        "usage": _usage(results),
        "settings": {
            **run.settings.model_dump(mode="json"),
            "seed_secret_fingerprint": run.seed_secret_fingerprint,
            "regraded_from": run.regraded_from,
        },
        "participants": {role: entrant.model_dump() for role, entrant in run.participants.items()},
    }


def _passed(result: Outline) -> bool:
    return result.outcome == "passed"


def _passed_strict(result: Outline) -> bool | None:
    return result.passed_strict


def _task_means(results: Iterable[Outline], value: Callable[[Outline], float | None]) -> dict[str, float]:
    values = defaultdict(list)
    for result in results:
        if (known := value(result)) is not None:
            values[result.task_id].append(known)
    return {task_id: fmean(task_values) for task_id, task_values in values.items()}


def _total(task_values: dict[str, float]) -> float:
    return float(sum(task_values.values()))


def _rate(scores: Iterable[float]) -> float | None:
    known = list(scores)
    return 100 * sum(known) / len(known) if known else None


def _interval(scored: Sequence[Outline], rewards: dict[str, float]) -> list[float] | None:
    stories = {result.task_id: result.story for result in scored}
    return [100 * end for end in statistics.Sample.of(rewards, stories).interval()] if rewards else None


def _curve(scored: Sequence[Outline], trials: int, estimate: Callable[[int, int, int], float]) -> list[Any]:
    attempts = Counter(result.task_id for result in scored)
    passes = Counter(result.task_id for result in scored if _passed(result))
    return [
        _rate(estimate(passes[task_id], count, k) for task_id, count in attempts.items() if count >= k)
        for k in range(1, trials + 1)
    ]


def _metrics(results: Sequence[Outline], scored: Sequence[Outline]) -> dict[str, Any]:
    claims = [result.false_claim for result in scored if result.false_claim is not None]
    figures, groups = defaultdict(list), defaultdict(list)
    for result in scored:
        for name, figure in result.figures.items():
            figures[name].append(figure)
        for tag in result.tags:
            groups[tag].append(result)
    failures: dict[str, str] = {}
    for result in scored:
        if cause := result.cause:
            failures.setdefault(result.task_id, cause)
    defects = {result.task_id: result.key_defect for result in scored if result.key_defect}
    flags = dict.fromkeys((result.task_id, flag) for result in scored for flag in result.flags)
    faults = Counter((result.fault.party, result.fault.message) for result in results if result.fault)
    return {
        "partial_credit": _rate(_task_means(scored, lambda result: result.partial_credit).values()),
        "false_claims": sum(claims) if claims else None,
        "checks_left_out": sum(result.checks_left_out for result in scored),
        "failures": [{"task_id": task_id, "cause": cause} for task_id, cause in failures.items()],
        "broken_keys": [{"task_id": task_id, "defect": defect} for task_id, defect in defects.items()],
        "flags": [{"task_id": task_id, "flag": flag} for task_id, flag in flags],
        "faults": [
            {"party": party, "message": message, "trials": count} for (party, message), count in faults.most_common(10)
        ],
        "groups": [_group(tag, value, members) for (tag, value), members in groups.items()],
        "sections": list(_sections(scored)),
        "calls": _calls(scored),
        "figures": {name: fmean(values) for name, values in figures.items()},
    }


def _sections(scored: Sequence[Outline]) -> Iterator[dict[str, Any]]:
    """Those of which every part was played."""
    sections: dict[str, dict[Section, list[Outline]]] = defaultdict(lambda: defaultdict(list))
    for result in scored:
        if result.section:
            sections[result.section.name][result.section].append(result)

    def weighted(parts: dict[Section, list[Outline]], value: Callable[[Outline], bool | None]) -> float | None:
        rates = [(part.share, _rate(_task_means(members, value).values())) for part, members in parts.items()]
        known = [(share, rate) for share, rate in rates if rate is not None]
        whole = math.isclose(math.fsum(share for share, _ in known), 1)
        return round(math.fsum(share * rate for share, rate in known), 10) if whole else None

    for name, parts in sections.items():
        if (rate := weighted(parts, _passed)) is not None:
            yield {"name": name, "pass_rate": rate, "strict_pass_rate": weighted(parts, _passed_strict)}


def _calls(scored: Sequence[Outline]) -> dict[str, float | None]:
    """Counts, so that shards can be summed, and two rates. A count that is unknown for one trial is unknown."""
    counted = [result.calls for result in scored if result.calls]
    columns = {name: [getattr(counts, name) for counts in counted] for name in CallCounts.model_fields}
    totals = {name: sum(column) if column and None not in column else None for name, column in columns.items()}
    expected = totals["expected"]
    return totals | {
        f"{name}_rate": 100 * sum(columns[name]) / expected if expected else None
        for name in ("right_function", "right_arguments")
    }


def _group(tag: str, value: str, members: Sequence[Outline]) -> dict[str, Any]:
    rewards, strict = _task_means(members, _passed), _task_means(members, _passed_strict)
    return {
        "tag": tag,
        "value": value,
        "score": _total(rewards),
        "max_score": len(rewards),
        "pass_rate": _rate(rewards.values()),
        "strict_score": _total(strict),
        "strict_max_score": len(strict),
        "strict_pass_rate": _rate(strict.values()),
    }


def _usage(results: Sequence[Outline]) -> dict[str, Any]:
    turns = sum(result.turns for result in results)
    participant = sum((result.participant for result in results), Usage()) if turns else UNKNOWN_USAGE
    return {
        "turns": turns,
        "tool_calls": sum(result.tool_calls for result in results),
        "mean_reply_seconds": sum(result.reply_seconds for result in results) / turns if turns else None,
        "participant": participant.model_dump(),
        "evaluator": sum((result.evaluator for result in results), Usage()).model_dump(),
    }
