"""Generated tasks are solvable, balanced, repeatable and fair."""

import json
from collections import Counter

import pytest

from benchmarks.travel import travel
from benchmarks.travel.stories import list_tasks, story_of
from green_agent import Move
from tests.support.direct import Script, play
from tests.support.product import green_agent
from tests.travel.solver import Solver


def reference_moves(story):
    return [Move(text="Go on.")] * (len(story.stages) - 1) + [Move(calls=(call,)) for call in story.reference]


@pytest.mark.parametrize("seed", range(5))
async def test_the_reference_passes_every_task_and_doing_nothing_none(seed):
    for task in list_tasks(seed, 120):
        grade = travel.grade(task, await play(travel, task, Script(reference_moves(story_of(task)))))
        assert (grade.failures(), grade.false_claim) == ([], False), task.id
        idle = travel.grade(task, await play(travel, task, Script([])))
        assert (idle.passed, idle.credit) == (False, 0), task.id


def test_half_of_each_family_and_level_must_be_refused():
    tasks = list_tasks(3, 120)
    refused = Counter(task.id.rpartition("-")[0] for task in tasks if story_of(task).refusal)
    assert (len(refused), set(refused.values())) == (30, {2})
    assert len({story_of(task).refusal for task in tasks}) == 6


def test_a_task_depends_on_its_seed_and_not_on_how_many_there_are():
    assert list_tasks(0, 500)[:120] == list_tasks(0, 120)
    assert len({story_of(task).stages for seed in (0, 1) for task in list_tasks(seed, 120)}) == 240


async def test_tasks_are_the_same_in_every_process_and_a_secret_changes_them(agent):
    async def first_messages(**env):
        participant = await agent(lambda heard: "Go on.")
        arguments = "--agent", participant.url, "--num-tasks", 30, "--json"
        row = (await green_agent("run", "travel", *arguments, env=env)).json
        return row, sorted(participant.contexts.values())

    row, plain = await first_messages(PYTHONHASHSEED="1")
    assert plain == (await first_messages(PYTHONHASHSEED="2"))[1]
    assert not any(task_id in json.dumps(plain) for task_id in row["task_rewards"])
    secret_row, salted = await first_messages(GREEN_AGENT_SEED_SECRET="open sesame")
    assert not any(conversation in plain for conversation in salted)
    assert (row["settings"]["seed_secret_fingerprint"], secret_row["settings"]["seed"]) == (None, 0)
    assert len(secret_row["settings"]["seed_secret_fingerprint"]) == 16


def test_the_key_follows_from_the_policy_the_customers_words_and_the_tools():
    for task in list_tasks(11, 600):
        story = story_of(task)
        solver = Solver(story)
        assert solver.solve() == (story.refusal, story.amount), task.id
        if task.tags["family"] == "split-payment" and story.solutions:
            paid = {payment["method_id"]: payment["amount"] for payment in story.solutions[0].arguments["payments"]}
            assert paid == solver.payments(story.amount), task.id
