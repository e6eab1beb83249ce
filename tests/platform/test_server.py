"""The green agent as a process, driven over A2A."""

import asyncio
import json
from pathlib import Path

import httpx
import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_message
from a2a.types import Role, SendMessageRequest

from green_agent.engine.store import Store
from tests.support import product
from tests.support.outside import outside
from tests.support.product import assess_over_a2a, kickoff_message, rows_of, rpc, served, stream, text_message
from tests.support.travellers import oracle

SOLVE = oracle()


async def test_one_card_at_both_paths_for_both_versions():
    async with served("serve", "--card-url", "http://green:9009/") as url, httpx.AsyncClient() as client:
        card, old = [(await client.get(f"{url}.well-known/{name}.json")).json() for name in ("agent-card", "agent")]
    assert card == old
    assert card["url"] == "http://green:9009/"
    assert {interface["protocolVersion"] for interface in card["supportedInterfaces"]} == {"0.3", "1.0"}
    assert {"travel", "tau2/retail"} <= {skill["id"] for skill in card["skills"]}


async def test_a_stream_has_throttled_progress_then_one_row_with_integers(url, agent):
    async def slowly(heard):
        await asyncio.sleep(0.015)
        return SOLVE(heard)

    message = kickoff_message((await agent(slowly)).url, colour="green")
    events = [event async for event in stream(url, "message/stream", message)]
    first, *updates, artifact, last = events
    assert (first["kind"], last["status"]["state"]) == ("task", "completed")
    assert 1 < len(updates) < 60
    assert updates[-1]["metadata"]["progress"]["total"] == 120
    (row,) = rows_of({"artifacts": [artifact["artifact"]]})
    assert repr((row["score"], row["max_score"], row["standard"])) == "(120.0, 120, True)"
    assert "unknown setting 'colour'" in artifact["artifact"]["parts"][0]["text"]
    assert rows_of((await rpc(url, "tasks/get", {"id": first["id"]}))["result"]) == [row]


@pytest.mark.parametrize("streaming", [True, False])
async def test_the_sdks_own_client_on_1_0_with_a_data_part(url, agent, streaming):
    request = {"participants": {"agent": (await agent(SOLVE)).url}, "config": {"num_tasks": 2}}
    async with httpx.AsyncClient(timeout=30) as http:
        client = await create_client(url, ClientConfig(streaming=streaming, httpx_client=http))
        message = new_data_message(request, role=Role.ROLE_USER)
        events = [event async for event in client.send_message(SendMessageRequest(message=message))]
    artifact = events[-2].artifact_update.artifact if streaming else events[-1].task.artifacts[0]
    assert json.loads(artifact.parts[1].text)["score"] == 2


async def test_a_client_and_a_participant_on_the_0_3_sdk(url):
    python = outside("GREEN_AGENT_OLD_SDK", "bin/python")
    script = Path(__file__).parents[1] / "support/old_sdk.py"
    done = await product.green_agent(script, url, product.free_port(), command=python)
    (row,) = done.json
    assert row["counts"] == {"passed": 0, "failed": 3, "participant_faults": 0, "unscored": 0}
    assert (row["usage"]["turns"], row["usage"]["tool_calls"]) == (18, 3)


async def test_assessments_at_once_do_not_touch_each_other(url, agent):
    good, bad = await agent(oracle(seed=5)), await agent(lambda heard: "No.")
    rows = await asyncio.gather(*(assess_over_a2a(url, p.url, seed=5, num_tasks=20) for p in (good, bad, good)))
    assert [row["pass_rate"] for row in rows] == [100, 0, 100]
    assert len({row["run_id"] for row in rows}) == 3


async def test_a_dropped_stream_can_be_taken_up_again(url, agent):
    release = asyncio.Event()

    async def held(heard):
        await release.wait()
        return SOLVE(heard)

    dropped = stream(url, "message/stream", kickoff_message((await agent(held)).url, num_tasks=3))
    task_id = (await anext(dropped))["id"]
    await dropped.aclose()
    resumed = stream(url, "tasks/resubscribe", {"id": task_id})
    assert (await anext(resumed))["id"] == task_id
    release.set()
    *_, artifact, last = [event async for event in resumed]
    assert (rows_of({"artifacts": [artifact["artifact"]]})[0]["score"], last["status"]["state"]) == (3, "completed")


async def test_a_second_message_to_a_task_starts_no_second_run(url, agent):
    participant = await agent(lambda heard: asyncio.sleep(0.05, SOLVE(heard)))
    params = {**kickoff_message(participant.url, num_tasks=1), "configuration": {"blocking": False}}
    again = kickoff_message(participant.url, num_tasks=1)
    again["message"]["taskId"] = (await rpc(url, "message/send", params))["result"]["id"]
    await rpc(url, "message/send", again)
    await assess_over_a2a(url, participant.url, num_tasks=1)
    assert len(participant.contexts) == 2


async def test_cancel_stops_the_run_and_keeps_what_was_finished(url, agent):
    stuck = asyncio.Event()

    async def script(heard):
        if len(participant.contexts) > 2:
            stuck.set()
            await asyncio.sleep(60)
        return SOLVE(heard)

    participant = await agent(script)
    params = {**kickoff_message(participant.url, concurrency=1), "configuration": {"blocking": False}}
    task_id = (await rpc(url, "message/send", params))["result"]["id"]
    await stuck.wait()
    assert (await rpc(url, "tasks/cancel", {"id": task_id}))["result"]["status"]["state"] == "canceled"
    async with Store.open() as store, asyncio.timeout(10):
        while (listing := (await store.runs())[0]).run.status == "running":  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert (listing.run.status, listing.trials, len(participant.contexts)) == ("cancelled", 2, 3)


async def test_bad_requests_are_rejected_with_their_cause(url, agent):
    live = (await agent(SOLVE)).url
    requests = {
        "A valid one:": text_message("Please assess my agent."),
        "Unknown benchmark 'trave'. Did you mean 'travel'?": kickoff_message(live, benchmark="trave"),
        "Unknown task id 7": kickoff_message(live, task_ids=[7]),
        "Unknown role 'solver'": text_message(json.dumps({"participants": {"solver": live}})),
        "No participant for the role 'agent'": text_message('{"participants": {}}'),
        "connection refused": kickoff_message(f"http://127.0.0.1:{product.free_port()}"),
        "not a valid http": kickoff_message("llm:openai/gpt-4.1"),
    }
    for cause, message in requests.items():
        status = (await rpc(url, "message/send", message))["result"]["status"]
        assert status["state"] == "rejected"
        assert cause in status["message"]["parts"][0]["text"]


async def test_a_run_that_cannot_be_scored_fails_and_publishes_no_row(model, agent):
    await model(lambda request: "")
    message = kickoff_message((await agent(SOLVE)).url, num_tasks=2, user_llm="openai/mute")
    async with served("serve") as url:
        task = (await rpc(url, "message/send", message))["result"]
    assert (task["status"]["state"], rows_of(task)) == ("failed", [])
    assert "empty replies" in task["status"]["message"]["parts"][0]["text"]


async def test_tasks_cannot_be_listed_and_pages_and_floods_are_turned_away(url):
    assert "cannot be listed" in (await rpc(url, "ListTasks", {}, {"A2A-Version": "1.0"}))["error"]["message"]
    async with httpx.AsyncClient() as client:
        assert (await client.post(url, json={}, headers={"Origin": "http://page.test"})).status_code == 403
        assert (await client.post(url, content=b" " * 17 * 2**20)).status_code == 413
