"""However a run stops, it can go on to the result that it would have had."""

import asyncio
import signal

import pytest
from aiohttp import web

from benchmarks.travel import travel
from green_agent import BadRequest, RunFailed, assess, resume
from green_agent.engine.store import Store
from perf.soak import soak
from tests.support.product import COMMAND, finish, green_agent, kickoff_message, rows_of, rpc, served, start
from tests.support.scripted import model_error
from tests.support.travellers import oracle, stuck_after

SOLVE = oracle()


def scores(row):
    return {key: row[key] for key in row.keys() - {"run_id", "time_used", "usage", "participants"}}


async def only_run():
    async with Store.open() as store:
        (listing,) = await store.runs()
    return listing


@pytest.mark.parametrize(
    ("how", "status"), [("SIGKILL", "interrupted"), ("SIGINT", "cancelled"), ("SIGTERM", "cancelled")]
)
async def test_a_stopped_run_goes_on_to_the_same_result(agent, how, status):
    participant = await agent(None)
    stuck = stuck_after(participant, 4, SOLVE)
    process = await start("run", "travel", "--agent", participant.url, "--concurrency", 1, "--num-tasks", 9)
    await stuck.wait()
    with pytest.raises(BadRequest, match="already running"):
        await resume((await only_run()).run.run_id)
    process.send_signal(getattr(signal, how))
    await finish(process)
    listing, participant.script = await only_run(), SOLVE
    assert (listing.run.status, listing.trials) == (status, 4)
    row = (await green_agent("resume", listing.run.run_id, "--json")).json
    assert len(participant.contexts) == 10
    assert scores(row) == scores(await assess("travel", participant.url, concurrency=1, num_tasks=9))


async def test_a_spent_budget_stays_spent_until_it_is_raised_and_a_new_version_is_refused(agent, model, monkeypatch):
    await model(lambda request: "Hello.")
    with pytest.raises(RunFailed, match="budget"):
        await assess("travel", "idle", num_tasks=4, concurrency=1, user_llm="openai/m", token_budget=100)
    run_id = (await only_run()).run.run_id
    with pytest.raises(RunFailed, match="1 of 4 trials"):
        await resume(run_id)
    with monkeypatch.context() as patch, pytest.raises(BadRequest, match="version 2 is here"):
        patch.setattr(travel, "version", "2")
        await resume(run_id)
    assert (await resume(run_id, token_budget=10**6))["counts"]["failed"] == 4


async def test_unscored_trials_are_played_again_and_faults_only_on_request(agent, model):
    broken = True
    await model(lambda request: model_error(400, "Down.") if broken and len(participant.contexts) == 3 else "Hi.")
    participant = await agent(lambda heard: web.Response(status=500) if len(participant.contexts) == 1 else "No.")
    with pytest.raises(RunFailed, match="Over a tenth"):
        await assess("travel", participant.url, num_tasks=5, concurrency=1, user_llm="openai/m")
    broken, run_id = False, (await only_run()).run.run_id
    assert (await resume(run_id))["counts"] == {"passed": 0, "failed": 4, "participant_faults": 1, "unscored": 0}
    row = await resume(run_id, retry_faults=True)
    assert (row["counts"]["failed"], row["metrics"]["faults_retried"]) == (5, 1)


async def test_replaying_a_fault_makes_a_run_non_standard(agent):
    participant = await agent(lambda heard: web.Response(status=500) if len(participant.requests) == 1 else "No.")
    row = await assess("travel", participant.url, num_shards=60)
    assert (row["standard"], (await resume(row["run_id"], retry_faults=True))["standard"]) == (True, False)


async def test_when_the_store_cannot_grow_the_run_stops_clearly_and_can_go_on(agent):
    participant = await agent(SOLVE)
    run = "run", "travel", "--agent", participant.url, "--concurrency", 1
    done = await green_agent("-c", 'ulimit -f 800; exec "$0" "$@"', COMMAND, *run, command="sh")
    assert (done.code, "Cannot use the store" in done.stderr, "Traceback" in done.stderr) == (3, True, False)
    listing = await only_run()
    assert 0 < listing.trials < 120
    assert (await resume(listing.run.run_id))["score"] == 120


async def test_after_a_restart_a_finished_task_answers_and_an_interrupted_one_says_how_to_go_on(agent):
    participant = await agent(None)
    stuck = stuck_after(participant, 3, SOLVE)
    async with served("serve") as url:
        finished = (await rpc(url, "message/send", kickoff_message(participant.url, num_tasks=1)))["result"]
        params = {**kickoff_message(participant.url, num_tasks=4, concurrency=1), "configuration": {"blocking": False}}
        broken = (await rpc(url, "message/send", params))["result"]
        await stuck.wait()
        url.process.kill()
    async with served("serve") as url:
        assert rows_of((await rpc(url, "tasks/get", {"id": finished["id"]}))["result"]) == rows_of(finished)
        status = (await rpc(url, "tasks/get", {"id": broken["id"]}))["result"]["status"]
    participant.script = SOLVE
    command = status["message"]["parts"][0]["text"].split("`")[1].split()
    assert (status["state"], (await green_agent(*command[1:], "--json")).json["score"]) == ("failed", 4)


async def test_processes_share_a_store_and_runs_can_be_deleted():
    runs = await asyncio.gather(*(green_agent("run", "travel", "--agent", "idle", "--json") for _ in range(3)))
    first, *others = [run.json["run_id"] for run in runs]
    left = (await green_agent("runs", "--delete", first, "--delete-older-than", 1, "--json")).json
    assert {run["run_id"]: run["trials"] for run in left} == dict.fromkeys(others, 120)
    assert (await green_agent("runs", "--delete-older-than", 0, "--json")).json == []


@pytest.mark.slow
async def test_a_short_soak():
    assert sum((await soak(trials=1000, kills=4, seed=1)).values()) == 1000
