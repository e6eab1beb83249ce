"""The result row. Every key is always present and keeps its type: one odd row breaks a whole leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from green_agent.analysis import statistics
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.core.trial import UNKNOWN_USAGE, Usage

SCHEMA_VERSION = 1

Row = dict[str, Any]


def result_row(run: Run, results: Sequence[Result]) -> Row:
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
        "standard": run.standard_settings and not outcomes["unscored"],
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
        "metrics": _metrics(results, scored),
        "usage": _usage(results),
        "settings": {
            **run.settings.model_dump(mode="json"),
            "seed_secret_fingerprint": run.seed_secret_fingerprint,
        },
        "participants": {role: entrant.model_dump() for role, entrant in run.participants.items()},
    }


def _passed(result: Result) -> bool:
    return result.outcome == "passed"


def _passed_strict(result: Result) -> bool | None:
    if not result.grade or result.grade.key_defect:
        return None
    return not result.fault and result.grade.passed_strict


def _credit(result: Result) -> float:
    return result.grade.partial_credit if result.grade else 0.0


def _task_means(results: Iterable[Result], value: Callable[[Result], float | None]) -> dict[str, float]:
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


def _interval(scored: Sequence[Result], rewards: dict[str, float]) -> list[float] | None:
    stories = defaultdict(list)
    for task_id, story in {result.task_id: result.story for result in scored}.items():
        stories[story or task_id].append(rewards[task_id])
    units = [fmean(story_rewards) for story_rewards in stories.values()]
    return [100 * end for end in statistics.interval(units)] if units else None


def _curve(scored: Sequence[Result], trials: int, estimate: Callable[[int, int, int], float]) -> list[Any]:
    attempts = Counter(result.task_id for result in scored)
    passes = Counter(result.task_id for result in scored if _passed(result))
    return [
        _rate(estimate(passes[task_id], count, k) for task_id, count in attempts.items() if count >= k)
        for k in range(1, trials + 1)
    ]


def _metrics(results: Sequence[Result], scored: Sequence[Result]) -> dict[str, Any]:
    grades = [result.grade for result in scored if result.grade]
    claims = [grade.false_claim for grade in grades if grade.false_claim is not None]
    figures, groups = defaultdict(list), defaultdict(list)
    for grade in grades:
        for name, figure in grade.figures.items():
            figures[name].append(figure)
    for result in scored:
        for tag in result.tags.items():
            groups[tag].append(result)
    failures: dict[str, str] = {}
    for result in scored:
        if not _passed(result):
            failures.setdefault(result.task_id, _cause(result))
    graded = [(result.task_id, result.grade) for result in scored if result.grade]
    defects = {task_id: grade.key_defect for task_id, grade in graded if grade.key_defect}
    flags = dict.fromkeys((task_id, flag) for task_id, grade in graded for flag in grade.flags)
    faults = Counter((result.fault.party, result.fault.message) for result in results if result.fault)
    return {
        "partial_credit": _rate(_task_means(scored, _credit).values()),
        "false_claims": sum(claims) if claims else None,
        "checks_left_out": sum(any(c.passed is None for c in grade.checks) for grade in grades if grade.passed),
        "failures": [{"task_id": task_id, "cause": cause} for task_id, cause in failures.items()],
        "broken_keys": [{"task_id": task_id, "defect": defect} for task_id, defect in defects.items()],
        "flags": [{"task_id": task_id, "flag": flag} for task_id, flag in flags],
        "faults": [
            {"party": party, "message": message, "trials": count} for (party, message), count in faults.most_common(10)
        ],
        "groups": [_group(tag, value, members) for (tag, value), members in groups.items()],
        "figures": {name: fmean(values) for name, values in figures.items()},
    }


def _cause(result: Result) -> str:
    """Only the kind: a check's evidence would give the answer key away."""
    return "fault" if result.fault or not result.grade else result.grade.failures()[0].cause


def _group(tag: str, value: str, members: Sequence[Result]) -> dict[str, Any]:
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


def _usage(results: Sequence[Result]) -> dict[str, Any]:
    efforts = [result.effort for result in results]
    turns = sum(effort.turns for effort in efforts)
    participant = sum((effort.participant for effort in efforts), Usage()) if turns else UNKNOWN_USAGE
    return {
        "turns": turns,
        "tool_calls": sum(effort.tool_calls for effort in efforts),
        "mean_reply_seconds": sum(effort.reply_seconds for effort in efforts) / turns if turns else None,
        "participant": participant.model_dump(),
        "evaluator": sum((effort.evaluator for effort in efforts), Usage()).model_dump(),
    }
