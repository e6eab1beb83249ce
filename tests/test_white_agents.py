import json

from benchmarks.travel.stories import list_tasks, story_of
from green_agent import assess
from tests.support.product import green_agent, served
from tests.support.scripted import model_error, own_turns, tool_calls


async def test_the_baseline_solves_easy_tasks_and_fails_others_without_faults():
    row = await assess("travel", "baseline", seed=42, num_tasks=60)
    easy = [reward for task, reward in row["task_rewards"].items() if task.startswith(("cheapest-fare-e", "refund-e"))]
    assert easy == [1] * 4
    assert row["counts"]["failed"] > 30
    assert row["counts"]["participant_faults"] == row["counts"]["unscored"] == 0


async def test_idle_scores_the_floor():
    row = await assess("travel", "idle", num_tasks=30)
    assert (row["pass_rate"], row["floor"], row["metrics"]["partial_credit"]) == (0, 0, 0)


async def test_the_llm_agent_uses_native_tool_calls_and_reports_its_usage(model):
    story = story_of(list_tasks(0, 1)[0])
    *actions, finish = [(call.name, call.arguments) for call in story.reference]
    turns = ["Go on.", "Go on.", tool_calls(*actions), tool_calls(finish)]
    endpoint = await model(lambda request: turns[own_turns(request)])
    async with served("white", "llm", "--model", "openai/gpt-4.1") as url:
        row = await assess("travel", url, num_tasks=1)
    system, *chat = endpoint.requests[-1]["messages"]
    assert (row["score"], row["participants"]["agent"]["name"]) == (1, "llm:openai/gpt-4.1")
    assert (row["usage"]["participant"]["input_tokens"], row["usage"]["evaluator"]["input_tokens"]) == (400, 0)
    assert "finish" in [tool["function"]["name"] for tool in endpoint.requests[-1]["tools"]]
    assert "Larkspur" in system["content"]
    assert "JSON" not in system["content"]
    results = chat[-len(actions) :]
    assert [m["tool_call_id"] for m in results] == [call["id"] for call in chat[-len(actions) - 1]["tool_calls"]]
    assert "travellers" in json.loads(results[0]["content"])


async def test_the_llm_agents_own_model_failing_is_its_own_fault(model):
    await model(lambda request: model_error(400, "No such model."))
    row = await assess("travel", "llm:openai/absent", num_tasks=1)
    assert row["counts"]["participant_faults"] == 1
    assert "No such model" in row["metrics"]["faults"][0]["message"]


async def test_a_wrong_key_for_the_llm_agent_gives_one_line_and_no_row(model):
    await model(lambda request: model_error(401, "Incorrect API key."))
    done = await green_agent("run", "travel", "--agent", "llm:openai/gpt-4.1")
    assert (done.code, done.stdout, done.stderr.count("\n")) == (3, "", 1), done.stderr
    assert "Incorrect API key" in done.stderr
