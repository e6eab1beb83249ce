import asyncio
import sqlite3

import pytest

from benchmarks.travel import travel
from green_agent import BadRequest, RunFailed, Table, assess
from green_agent.engine.store import Store
from tests.support.travellers import oracle

SOLVE = oracle()


async def test_trials_run_concurrently_up_to_the_limit(agent):
    in_flight, peak = 0, 0

    async def script(heard):
        nonlocal in_flight, peak
        in_flight += 1
        peak = max(peak, in_flight)
        await asyncio.sleep(0.03)
        in_flight -= 1
        return SOLVE(heard)

    row = await assess("travel", (await agent(script)).url, num_tasks=12, concurrency=5)
    assert (peak, row["pass_rate"]) == (5, 100)


@pytest.mark.parametrize(
    ("settings", "standard"),
    [
        ({}, True),
        ({"num_tasks": 120, "max_steps": 60, "concurrency": 3, "num_trials": 2}, True),
        ({"num_tasks": 119}, False),
        ({"num_tasks": 121}, False),
        ({"num_instances": 60}, False),
        ({"seed": 1}, False),
        ({"max_steps": 100}, False),
        ({"turn_timeout": 900}, False),
    ],
)
async def test_only_the_default_set_and_limits_are_standard(agent, settings, standard):
    participant = await agent(lambda heard: "No.")
    assert (await assess("travel", participant.url, num_shards=60, **settings))["standard"] is standard


async def test_shards_are_disjoint_and_a_rows_settings_repeat_its_run(agent):
    url = (await agent(SOLVE)).url
    shards = [await assess("travel", url, num_instances=5, num_shards=2, shard_index=index) for index in (0, 1)]
    whole = await assess("travel", url, num_tasks=5)
    assert sorted(task for row in shards for task in row["task_rewards"]) == sorted(whole["task_rewards"])
    assert (await assess(agent=url, **shards[1]["settings"]))["task_rewards"] == shards[1]["task_rewards"]


async def test_a_generated_task_can_be_named_beyond_the_default_set():
    assert (await assess("travel", "idle", task_ids="refund-hard-9"))["task_rewards"] == {"refund-hard-9": 0}


async def test_a_bug_in_the_benchmark_is_not_the_participants_zero(agent, monkeypatch):
    grade = travel.grade

    def buggy(task, trial):
        if task.id == "refund-easy-1":
            raise KeyError("the answer key")
        return grade(task, trial)

    monkeypatch.setattr(travel, "grade", buggy)
    row = await assess("travel", (await agent(SOLVE)).url, num_tasks=10)
    assert (row["pass_rate"], row["bounds"], row["counts"]["unscored"]) == (100, [90, 100], 1)
    assert "answer key" not in str(row)


async def test_a_store_from_a_newer_version_is_left_alone(tmp_path):
    async with Store.open() as store:
        assert await store.runs() == []
    connection = sqlite3.connect(tmp_path / "home/runs.sqlite")
    connection.execute("PRAGMA user_version = 999")
    connection.close()
    with pytest.raises(RunFailed, match="newer version"):
        await assess("travel", "idle")


async def test_a_bad_request_stores_and_sends_nothing(agent):
    participant = await agent(SOLVE)
    with pytest.raises(BadRequest, match="no split 'dev'"):
        await assess("travel", participant.url, split="dev")
    async with Store.open() as store:
        assert (await store.runs(), participant.requests) == ([], [])


def test_a_table_copies_what_it_hands_out_and_knows_what_changed():
    shared = {"a": {"n": 2, "tags": ["x"]}, "b": {"n": 1}, "c": {"n": 0}}
    table = Table(shared)
    table["a"]["n"] = 2.0
    table["a"]["tags"].append("y")
    table["c"]["n"] += 0
    table["d"] = {"n": 5}
    del table["b"]
    assert list(table) == ["a", "c", "d"]
    assert str(table.changes()) == "{('b',): (absent), ('a', 'n'): 2.0, ('a', 'tags'): ['x', 'y'], ('d',): {'n': 5}}"
    assert dict(Table(shared)) == {"a": {"n": 2, "tags": ["x"]}, "b": {"n": 1}, "c": {"n": 0}}
