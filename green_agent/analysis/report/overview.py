"""The figures that the page shows above the trials."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from green_agent.analysis.comparison import obstacles, paired, task_mismatch
from green_agent.analysis.disputes import Dispute
from green_agent.analysis.stored import StoredRun, unfinished
from green_agent.analysis.summary import caveats
from green_agent.core.outline import Outline

MOST_GROUPS = 40
FALSE_CLAIM = "false claim of success"


def _causes(result: Outline) -> list[str]:
    claimed = bool(result.outcome == "failed" and result.false_claim)
    return [result.cause.replace("_", " "), *[FALSE_CLAIM] * claimed] if result.cause else []


@dataclass(frozen=True)
class Overview:
    stored: StoredRun
    disputes: Sequence[Dispute]

    @property
    def notes(self) -> list[str]:
        run = self.stored.run
        return list(
            filter(
                None, [unfinished(run, len(self.stored.results)), run.error, *run.warnings, *caveats(self.stored.row)]
            )
        )

    @property
    def causes(self) -> list[tuple[str, int]]:
        return Counter(cause for result in self.stored.results for cause in _causes(result)).most_common()

    @property
    def groups(self) -> dict[str, list[Any]]:
        by_tag = defaultdict(list)
        for group in self.stored.row["metrics"]["groups"]:
            by_tag[group["tag"]].append(group)
        return {tag: members for tag, members in by_tag.items() if 1 < len(members) <= MOST_GROUPS}

    @property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        row = self.stored.row
        curves = {"pass@k": row["pass_at_k"], "pass^k": row["pass_hat_k"]}
        return {
            name: [(k, rate) for k, rate in enumerate(rates, 1) if rate is not None] for name, rates in curves.items()
        }

    @property
    def effort(self) -> list[tuple[str, str]]:
        usage, efforts = self.stored.row["usage"], self.stored.results
        waits = sorted(effort.reply_seconds / effort.turns for effort in efforts if effort.turns)
        lines = [
            ("Turns a trial", f"{usage['turns'] / max(len(efforts), 1):.1f}"),
            ("Calls a trial", f"{usage['tool_calls'] / max(len(efforts), 1):.1f}"),
            ("Mean reply", _duration(usage["mean_reply_seconds"]) if waits else "unknown"),
            (
                "…in the slowest 5% of trials",
                f"≥ {_duration(waits[math.ceil(0.95 * len(waits)) - 1])}" if waits else "unknown",
            ),
        ]
        for party in ("participant", "evaluator"):
            read, written, cost = (usage[party][key] for key in ("input_tokens", "output_tokens", "cost"))
            lines.append(
                (f"{party.capitalize()}'s tokens", "unknown" if None in (read, written) else f"{read + written:,}")
            )
            lines.append(
                (
                    f"{party.capitalize()}'s cost",
                    "unknown" if cost is None else f"${cost:,.{4 if 0 < cost < 1 else 2}f}",
                )
            )
        return [*lines, ("Run time", _duration(self.stored.run.seconds))]

    def index(self) -> dict[str, Any]:
        """What the grid needs. Trials are in the order of their packs."""
        trials = [
            [
                r.task_id,
                r.attempt,
                r.outcome,
                _causes(r),
                [f"{tag}: {value}" for tag, value in r.tags],
                r.passed_strict,
            ]
            for r in self.stored.results
        ]
        return {"id": self.stored.run.run_id, "roles": list(self.stored.run.participants), "trials": trials}


def _duration(seconds: float) -> str:
    return (
        f"{1000 * seconds:.0f} ms"
        if seconds < 1
        else f"{seconds:.1f} s"
        if seconds < 120
        else f"{seconds / 60:.0f} min"
    )


@dataclass(frozen=True)
class Standing:
    stored: StoredRun
    against_leader: dict[str, Any] | None


def _comparable(a: StoredRun, b: StoredRun) -> bool:
    return not (any(obstacles(a, b)) or task_mismatch(a, b))


def leaderboard(runs: Sequence[StoredRun]) -> list[list[Standing]]:
    """One board for each set of runs that can be compared, best first."""
    boards: list[list[Standing]] = []
    for run in sorted(runs, key=lambda run: -(run.row["pass_rate"] or 0)):
        if board := next((board for board in boards if _comparable(board[0].stored, run)), None):
            board.append(Standing(run, paired(board[0].stored, run)))
        else:
            boards.append([Standing(run, None)])
    return boards


def differing_tasks(board: Sequence[Standing]) -> list[tuple[str, list[float | None]]]:
    """The widest gaps first."""
    rewards = [standing.stored.rewards for standing in board]
    tasks = {task_id: [own.get(task_id) for own in rewards] for one in rewards for task_id in one}
    gaps = {
        task_id: max(known) - min(known)
        for task_id, row in tasks.items()
        if (known := [r for r in row if r is not None])
    }
    return [(task_id, tasks[task_id]) for task_id in sorted(gaps, key=lambda task_id: -gaps[task_id]) if gaps[task_id]]
