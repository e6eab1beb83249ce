"""In real Chromium."""

import base64

import pytest

from green_agent import BadRequest, assess, export
from tests.live import surfer
from tests.support.outside import outside
from tests.support.over_mcp import over_mcp
from tests.support.scripted import act


@pytest.fixture
def chromium():
    outside("GREEN_AGENT_CHROMIUM")


@pytest.mark.slow
async def test_over_twenty_kinds_of_task_are_solved_through_the_tools_alone(chromium, agent):
    row = await assess("miniwob", (await agent(surfer.surfer)).url, task_ids=surfer.SOLVED, concurrency=3)
    assert len(surfer.SOLVED) > 20
    assert (row["task_rewards"], row["strict_pass_rate"]) == (dict.fromkeys(surfer.SOLVED, 1), 100)


async def test_a_screenshot_is_a_file_part_and_a_wrong_click_fails(chromium, agent):
    def script(heard):
        tree = surfer.goal_and_tree(heard[0])[1]
        return [act("screenshot"), act("evaluate", script="core.endEpisode(1)"), surfer.submit(tree)][len(heard) - 1]

    participant = await agent(script)
    row = await assess("miniwob", participant.url, task_ids="enter-text", num_trials=2)
    first, second = participant.contexts.values()
    sent = [part for r in participant.requests for part in r["params"]["message"]["parts"] if part["kind"] == "file"]
    assert [base64.b64decode(part["file"]["bytes"])[1:4] for part in sent] == [b"PNG"] * 2
    assert (first, first[2]) == (second, "Error: there is no tool named 'evaluate'")
    assert (row["counts"]["failed"], row["metrics"]["figures"]) == (2, {"raw_reward": -1})


@pytest.mark.slow
async def test_over_mcp_and_typed_markup_runs_no_script(chromium, agent):
    row = await assess(
        "miniwob", (await agent(over_mcp(surfer.surfer))).url, task_ids="login-user", tool_delivery="mcp"
    )
    assert row["score"] == 1
    moves = [act("type_text", text="<img src=x onerror=core.endEpisode(1)>"), act("press", key="Enter"), "No more."]
    row = await assess("miniwob", (await agent(lambda heard: moves[len(heard) - 1])).url, task_ids="terminal")
    assert [trial["trial"]["evidence"] async for trial in export(row["run_id"])] == [{"reward": None}]


async def test_a_missing_browser_is_named_in_one_line(monkeypatch):
    monkeypatch.setenv("GREEN_AGENT_CHROMIUM", "/no/such/browser")
    with pytest.raises(BadRequest, match="apt install chromium"):
        await assess("miniwob", "idle")
