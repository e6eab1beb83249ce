"""Each generation of the platform, against the server as a process."""

import asyncio
import itertools
import json
import time

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from green_agent import BadRequest
from green_agent.server.request import read_kickoff
from tests.support.product import kickoff_message, rows_of, rpc, served, stream, text_message, until
from tests.support.scripted import Receiver
from tests.support.travellers import oracle

SOLVE = oracle()
TAU = {"env": "retail", "user_strategy": "llm", "user_model": "openai/gpt-4o", "user_provider": "openai"}


def test_the_controllers_config_is_translated():
    config = json.dumps({**TAU, "task_split": "test", "task_ids": [1]})
    text = f"Test:\n<white_agent_url>\nhttp://white:9002/\n</white_agent_url>\n<env_config>\n{config}\n</env_config>"
    kickoff = read_kickoff([text])
    assert kickoff.participants(["agent"]) == {"agent": "http://white:9002/"}
    assert kickoff.config == {
        "benchmark": "tau/retail",
        "split": "test",
        "task_ids": [1],
        "user_llm": "openai/gpt-4o",
        "tool_delivery": "tagged",
    }


PIECES = ["<white_agent_url>", "</white_agent_url>", "<env_config>", "</env_config>", "<task_config>", "</task_config>"]
PIECES += ["http://a/", "{", "}", '"type"', ":", '"battle_start"', '"participants"', "[]", " ", "{}", '"env"', "7"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=2))
def test_any_text_is_a_kickoff_or_a_short_refusal(parts):
    try:
        assert read_kickoff(parts).agents is not None
    except BadRequest as error:
        assert len(str(error)) < 500


async def test_the_controllers_default_preset_has_no_config_and_the_tagged_dialect(url, agent):
    participant = await agent(SOLVE)
    message = text_message(f"Assess this.\n<white_agent_url>\n{participant.url}\n</white_agent_url>")
    (row,) = rows_of((await rpc(url, "message/send", message))["result"])
    assert (row["benchmark"], row["pass_rate"], row["settings"]["tool_delivery"]) == ("travel", 100, "tagged")
    first, second, *_, last = next(iter(participant.contexts.values()))
    assert "<json>" in first
    assert (second.split("\n")[0], last.split("\n")[0]) == ("User message:", "Tool call result:")


async def test_the_courses_form_is_answered_with_a_message(url, agent):
    white = (await agent(SOLVE)).url
    text = f'Test the agent at [{white}]({white}). Use: <task_config>{{"num_tasks": 2}}</task_config>'
    reply = (await rpc(url, "message/send", text_message(text)))["result"]
    summary, row = reply["parts"][0]["text"].split("\n\n")
    assert (reply["kind"], json.loads(row)["score"]) == ("message", 2)
    assert "2 of 2 tasks" in summary


def battle(backend, agent_url):
    context = {"backend_url": backend.url, "agent_name": "judge", "task_config": 'Task description: {"num_tasks": 3}'}
    start = {"type": "battle_start", "battle_id": "b/1", "green_battle_context": context}
    return text_message(json.dumps({**start, "opponent_infos": [{"name": "solver", "agent_url": agent_url}]}))


async def test_a_first_generation_battle(stack, agent):
    backend, participant = await stack.enter_async_context(Receiver(refusals=1)), await agent(SOLVE)
    async with served("serve", "--first-generation") as url, httpx.AsyncClient() as client:
        assert (await client.get(url + "status")).json() == {"status": "server up, with agent running"}
        await client.post(url + "reset", json={"signal": "reset", "agent_id": "g1", "backend_url": backend.url})
        await until(lambda: backend.calls)
        assert backend.calls == [("PUT", "/agents/g1", {"ready": True})]
        notice = await rpc(url, "message/send", text_message('{"type": "battle_info", "battle_id": "b/1"}'))
        assert (notice["result"]["status"]["state"], participant.requests) == ("completed", [])
        await rpc(url, "message/send", battle(backend, participant.url))
    *events, result = [body for _, path, body in backend.calls if path == "/battles/b/1"]
    assert not any(event["is_result"] for event in events)
    assert (result["is_result"], result["winner"], result["detail"]["score"]) == (True, "solver", 3)


async def test_without_the_option_no_backend_is_called(url, stack, agent):
    backend = await stack.enter_async_context(Receiver())
    status = (await rpc(url, "message/send", battle(backend, (await agent(SOLVE)).url)))["result"]["status"]
    assert status["message"]["parts"][0]["text"].startswith("Error: This server takes no battles")
    async with httpx.AsyncClient() as client:
        assert ((await client.post(url + "reset", json={})).status_code, backend.calls) == (404, [])


async def test_a_webhook_gets_the_result_though_it_is_busy_at_first(url, stack, agent):
    webhook = await stack.enter_async_context(Receiver(refusals=1))
    asked = {"blocking": False, "pushNotificationConfig": {"url": webhook.url, "token": "t0ken"}}
    await rpc(url, "message/send", {**kickoff_message((await agent(SOLVE)).url, num_tasks=2), "configuration": asked})
    await until(lambda: webhook.calls)
    assert (rows_of(webhook.calls[0][2])[0]["score"], webhook.headers["X-A2A-Notification-Token"]) == (2, "t0ken")


@pytest.mark.slow
async def test_a_slow_agent_is_waited_for_and_the_stream_is_never_silent_meanwhile(url, agent):
    participant = await agent(lambda heard: asyncio.sleep(7 * (len(heard) == 1), SOLVE(heard)))
    events = [
        (time.monotonic(), e)
        async for e in stream(url, "message/stream", kickoff_message(participant.url, num_tasks=1))
    ]
    assert max(later - earlier for (earlier, _), (later, _) in itertools.pairwise(events)) < 5
    assert rows_of({"artifacts": [events[-2][1]["artifact"]]})[0]["score"] == 1
