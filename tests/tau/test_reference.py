import json
import random

import pytest

from green_agent.engine.store import Store
from tests.support.product import assess_over_a2a, served
from tests.support.scripted import own_turns
from tests.tau.episodes import SETS, mismatches, moves, read_episodes, replay, state_mismatches


@pytest.mark.parametrize("name", SETS)
async def test_every_episode_gives_upstreams_observations_state_and_reward(name):
    episodes, wrong = read_episodes(name), {}
    for episode in episodes:
        benchmark, task, trial = await replay(episode)
        problems = list(mismatches(episode, trial))
        if benchmark.grade(task, trial).passed != bool(episode["reward"]):
            problems.append("reward")
        problems += state_mismatches(episode, benchmark.stage.key(task).replay(trial.steps), benchmark.stage.database)
        if problems:
            wrong[episode["id"]] = problems[:2]
    assert len(episodes) > 90
    assert wrong == {}


@pytest.mark.slow
async def test_a_sample_of_every_kind_does_so_through_the_server(tau2_data, agent, model):
    episodes = read_episodes("tau2-retail")
    random.Random(0).shuffle(episodes)
    sample = {(episode["kind"], episode["reward"]): episode for episode in episodes}.values()

    def reply(heard):
        move = list(moves(episode, "agent"))[len(heard) - 1]
        speech = [{"name": "respond", "arguments": {"content": move.text}}] if move.text else []
        actions = speech + [{"name": call.name, "arguments": call.arguments} for call in move.calls]
        return json.dumps(actions if len(actions) > 1 else actions[0])

    participant = await agent(reply)
    await model(lambda request: list(moves(episode, "user"))[own_turns(request)].text)
    async with served("serve") as url, Store.open() as store:
        for episode in sample:
            limit = episode["limits"]["max_steps"]
            config = {"domain": "retail", "task_ids": [episode["task_id"]], "max_steps": limit, "judge_llm": "none"}
            row = await assess_over_a2a(url, participant.url, **config)
            trial = await store.trial(row["run_id"], episode["task_id"])
            assert list(mismatches(episode, trial)) == []
            assert row["task_rewards"] == {episode["task_id"]: episode["reward"]}
            heard = list(participant.contexts.values())[-1]
            assert all(call.result in heard for step in trial.steps[:-1] if len(step.calls) == 1 for call in step.calls)
    assert len(sample) > 20
