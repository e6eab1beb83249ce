from datetime import UTC, datetime

import pytest

from green_agent import Check, Grade, Settings
from green_agent.analysis.row import result_row
from green_agent.analysis.summary import summarise
from green_agent.core.outline import outlined
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.core.trial import Fault

FAULTS = {"x": Fault(party="participant", message="crashed"), "?": Fault(party="evaluator", message="outage")}


def row_of(*tasks, story=None):
    """Each task is a string of trials: + passed, - failed, x participant fault, ? unscored."""
    results = [
        Result(
            task_id=str(position),
            attempt=attempt,
            position=position,
            story=story,
            grade=Grade(checks=(Check(name="state", passed=mark != "-", evidence="THE KEY"),)),
            fault=FAULTS.get(mark),
            floor=position == 0,
        )
        for position, marks in enumerate(tasks)
        for attempt, mark in enumerate(marks)
    ]
    settings = Settings(num_trials=max(map(len, tasks), default=1))
    facts = {"benchmark_version": "1", "participants": {}, "planned_trials": len(results), "standard_settings": True}
    return result_row(Run(run_id="r", started=datetime.now(UTC), settings=settings, **facts), outlined(results))


def test_faults_count_as_failures_and_unscored_trials_as_neither():
    row = row_of("++", "+x", "+?", "??", "--")
    assert row["task_rewards"] == {"0": 1, "1": 0.5, "2": 1, "4": 0}
    assert (row["score"], row["max_score"], row["pass_rate"], row["strict_pass_rate"]) == (2.5, 4, 62.5, 62.5)
    assert (row["floor"], row["bounds"], row["standard"]) == (25, [40, 70], False)
    assert row["counts"] == {"passed": 4, "failed": 2, "participant_faults": 1, "unscored": 3}
    assert row["pass_hat_k"] == pytest.approx([62.5, 100 / 3])
    assert row["pass_at_k"] == pytest.approx([62.5, 200 / 3])
    assert row["metrics"]["failures"] == [{"task_id": "1", "cause": "fault"}, {"task_id": "4", "cause": "wrong_answer"}]
    assert "THE KEY" not in str(row)


def test_variants_of_one_story_count_as_one():
    assert row_of(*"+" * 20, story="one")["interval"] == row_of("+")["interval"] != row_of(*"+" * 20)["interval"]


def test_an_empty_shard_has_every_key_and_no_rates():
    empty, full = row_of(), row_of("+")
    assert all(empty[part].keys() == full[part].keys() for part in ("metrics", "usage", "counts"))
    assert empty.keys() == full.keys()
    assert [empty[key] for key in ("pass_rate", "strict_pass_rate", "floor", "interval", "bounds")] == [None] * 5
    assert repr([empty[key] for key in ("score", "max_score", "strict_score", "floor_score")]) == "[0.0, 0, 0.0, 0.0]"
    assert "no tasks" in summarise(empty)[0]
