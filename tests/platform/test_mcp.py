import asyncio
import json

import httpx
import pytest
from mcp import Client

from benchmarks.travel.stories import list_tasks, story_of
from green_agent import BadRequest, assess, export
from green_agent.deployment import Deployment
from green_agent.participants.addresses import parse_url
from green_agent.participants.endpoints import tool_server
from tests.support.over_mcp import endpoint_of, over_mcp
from tests.support.product import assess_over_a2a, free_port, green_agent
from tests.support.scripted import act, own_turns, tool_calls
from tests.support.travellers import oracle

SOLVE = oracle()


def forgetful(heard):
    """Leaves out every cancellation."""
    reply = SOLVE(heard)
    return act("find_customer", email=7) if "cancel_booking" in reply else reply


async def graded(row):
    trials = [trial async for trial in export(row["run_id"])]
    return [(t["grade"], [step.get("calls") for step in t["trial"]["steps"]]) for t in trials]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_same_actions_give_the_same_record_and_grade_in_all_deliveries(agent, mode):
    scripts = {"text": forgetful, "tagged": forgetful, "mcp": over_mcp(forgetful, mode=mode)}
    rows = [await assess("travel", (await agent(s)).url, num_tasks=12, tool_delivery=d) for d, s in scripts.items()]
    text, tagged, mcp = [await graded(row) for row in rows]
    assert text == tagged == mcp
    assert 0 < rows[0]["pass_rate"] < 100


async def test_an_endpoint_offers_its_trials_tools_counts_each_call_and_dies_with_it(agent, url):
    seen = []

    async def busy(heard):
        async with Client(endpoint_of(heard)) as client:
            seen.append((endpoint_of(heard), [tool.name for tool in (await client.list_tools()).tools]))
            await asyncio.gather(*(client.call_tool("invented") for _ in range(9)), return_exceptions=True)
        return "Done."

    row = await assess_over_a2a(url, (await agent(busy)).url, num_tasks=2, max_steps=5, tool_delivery="mcp")
    assert (row["usage"]["tool_calls"], {f["cause"] for f in row["metrics"]["failures"]}) == (10, {"limit"})
    (first, tools), (second, _) = seen
    assert first != second
    assert first.startswith(f"{url}mcp/")
    assert "search_flights" in tools
    async with httpx.AsyncClient() as client:
        assert (await client.post(first, json={})).status_code == 404
    assert first.rpartition("/")[2] not in json.dumps([trial async for trial in export(row["run_id"])])


async def test_run_listens_where_tools_url_says(agent):
    participant, tools_url = await agent(over_mcp(SOLVE)), f"http://127.0.0.1:{free_port()}"
    options = "--tool-delivery", "mcp", "--tools-url", tools_url, "--num-tasks", 2, "--json"
    assert (await green_agent("run", "travel", "--agent", participant.url, *options)).json["pass_rate"] == 100
    assert all(endpoint_of(heard).startswith(tools_url) for heard in participant.contexts.values())


async def test_a_participant_on_another_machine_is_not_sent_to_its_own_loopback():
    with pytest.raises(BadRequest, match="Give --tools-url"):
        async with tool_server(Deployment(), [parse_url("http://agent.invalid/")]):
            pass


@pytest.mark.parametrize("delivery", ["tagged", "mcp"])
async def test_the_llm_agent_takes_each_delivery(model, delivery):
    *actions, finish = [(call.name, call.arguments) for call in story_of(list_tasks(0, 1)[0]).reference]
    turns = ["Go on.", "Go on.", tool_calls(*actions), tool_calls(finish)]
    endpoint = await model(lambda request: turns[own_turns(request)])
    assert (await assess("travel", "llm:openai/gpt-4.1", num_tasks=1, tool_delivery=delivery))["pass_rate"] == 100
    assert "travellers" in json.loads(endpoint.requests[-1]["messages"][-len(actions)]["content"])
    assert len(endpoint.requests) == 4
