"""Every generation and mode through real sockets, with a scripted participant and user model."""

import json

import pytest

from benchmarks.tau import tau2_airline, tau2_retail, tau2_telecom
from green_agent import Call, Settings, assess
from green_agent.engine.store import Store
from tests.support.outside import outside
from tests.support.scripted import as_reply, own_turns, tool_calls
from tests.tau.episodes import benchmark_name, mismatches, moves, read_episodes


@pytest.mark.parametrize(
    ("name", "mode"),
    [("tau-airline", "dialogue"), ("tau-retail", "dialogue"), ("tau2-telecom", "dialogue"), ("tau2-telecom", "solo")],
)
async def test_a_gold_episode_passes_over_a2a(name, mode, agent, model):
    gold = (episode for episode in read_episodes(name) if (episode["kind"], episode["mode"]) == ("gold", mode))
    episode = max(
        (e for e in gold if e["split"] in ("test", "base") and not e.get("random_bill_ids")),
        key=lambda e: len(e["steps"]),
    )

    def spoken(move):
        return as_reply(move.calls) if move.calls else move.text

    def user(request):
        move = list(moves(episode, "user"))[own_turns(request)]
        return tool_calls(*((call.name, call.arguments) for call in move.calls)) if move.calls else move.text

    participant = await agent(lambda heard: spoken(list(moves(episode, "agent"))[len(heard) - 1]))
    await model(user)
    row = await assess(benchmark_name(episode), participant.url, task_ids=[episode["task_id"]], split=episode["split"])
    async with Store.open() as store:
        assert list(mismatches(episode, await store.trial(row["run_id"], episode["task_id"]))) == []
    assert row["pass_rate"] == 100


async def test_tau_runs_only_the_first_of_several_calls(agent, model):
    outside("GREEN_AGENT_DATA", "tau")
    sums = [Call(name="calculate", arguments={"expression": expression}) for expression in ("1+1", "2+2")]
    participant = await agent(lambda heard: "Done." if len(heard) > 1 else as_reply(sums))
    await model(lambda request: "###STOP###" if own_turns(request) else "Hello.")
    await assess("tau/retail", participant.url, task_ids=[0])
    ((_, results),) = participant.contexts.values()
    assert json.loads(results) == ["2.0", "Error: this call was not run. Send one call at a time."]


async def test_one_run_covers_several_domains_with_figures_for_each(tau2_data, model):
    await model(lambda request: "###STOP###" if own_turns(request) else "Hello.")
    row = await assess("tau2", "idle", judge_llm="none", split="test")
    groups = {(g["tag"], g["value"]): g["max_score"] for g in row["metrics"]["groups"]}
    assert [groups["domain", domain] for domain in ("airline", "retail", "telecom")] == [20, 40, 40]
    assert groups["outcome", "needs a change"] + groups["outcome", "needs no change"] == 100
    assert row["strict_score"] == 0 < row["score"] == row["floor_score"]


@pytest.mark.parametrize("benchmark", [tau2_airline, tau2_retail, tau2_telecom], ids=lambda b: b.name)
def test_the_user_gets_upstreams_scenario_text(benchmark, tau2_data):
    expected = json.loads((tau2_data / f"exported/{benchmark.domain.name}/user_scenarios.json").read_text())
    assert {task.id: task.instructions for task in benchmark.tasks(Settings(split="base"))} == expected
