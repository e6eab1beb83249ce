"""Upstream's verdicts and error types, reproduced."""

import asyncio
import json
import random
import sys

import pytest

from benchmarks.bfcl import bfcl
from benchmarks.bfcl.stories import story_of
from green_agent import AGENT, Call, Settings, Step, Trial, assess, export
from green_agent.analysis.audit.scripts import Rehearsal
from green_agent.engine.plan import with_defaults
from tests.support.scripted import act

SETTINGS = with_defaults(bfcl, Settings())


@pytest.fixture
def tasks():
    return {task.id: task for task in bfcl.tasks(SETTINGS)}


def error_type(grade):
    evidence = [check.evidence.split()[0] for check in grade.failures()]
    return {"max_steps": "multi_turn:force_terminated"}.get(evidence[0], evidence[0]) if evidence else None


def replies(row, task):
    """A turn that is missing stands for an agent that never stops calling."""
    if "calls" in row:
        return [row["calls"]]
    endless = [[{"name": "again", "arguments": {}}]] * 21 * (len(row["turns"]) < len(story_of(task.inner).key))
    return [reply for calls in row["turns"] for reply in ([calls, []] if calls else [[]])] + endless


def script(row, task):
    return [Step(actor=AGENT, text="Done.", calls=[Call(**call) for call in calls]) for calls in replies(row, task)]


@pytest.mark.parametrize("name", ["single_turn", "java_js"])
def test_every_single_turn_verdict(reference, tasks, name):
    def verdict(row):
        return error_type(bfcl.grade(tasks[row["id"]], Trial(steps=script(row, None), ending="answered")))

    rows = reference(name)
    assert len(rows) > 1000
    assert [(r["id"], r["variant"], r["error_type"], verdict(r)) for r in rows if verdict(r) != r["error_type"]] == []


async def played(rows, tasks):
    async with bfcl.open(SETTINGS) as resource:
        rehearsal = Rehearsal(bfcl, SETTINGS, resource)
        for start in range(0, len(rows), 4):
            batch = [(row, tasks[row["id"]]) for row in rows[start : start + 4]]
            trials = await asyncio.gather(*(rehearsal.play(task, script(row, task)) for row, task in batch))
            for (row, task), trial in zip(batch, trials, strict=True):
                yield row, trial, bfcl.grade(task, trial)


@pytest.mark.parametrize("every", [70, pytest.param(1, marks=pytest.mark.slow)])
async def test_multi_turn_verdicts(reference, tasks, every):
    wrong, early = [], []
    async for row, _, grade in played(reference("multi_turn")[::every], tasks):
        wrong += [(row["id"], row["variant"], error_type(grade))] * (error_type(grade) != row["error_type"])
        early += [grade.passed_strict] * (row["variant"] == "acts_in_abstain_turn")
    assert wrong == []
    assert early and not any(early)


@pytest.mark.slow
async def test_the_services_answer_as_upstreams_do(reference, tasks):
    rows = [
        row for row in reference("multi_turn_gold_outputs") if sys.version_info < (3, 12) or row["id"][-3:] != "_47"
    ]
    async for row, trial, _ in played(rows, tasks):
        assert [call.result for call in trial.calls()] == [output for turn in row["outputs"] for output in turn]


async def test_a_sample_over_a2a(reference, tasks, agent):
    dice = random.Random(0)
    sample = [row for name in ("single_turn", "java_js", "multi_turn") for row in dice.sample(reference(name), 15)]
    rows = {row["id"]: row for row in sample}
    order = [rows[task_id] for task_id in tasks if task_id in rows]

    def answer(heard):
        row = order[len(participant.contexts) - 1]
        calls = replies(row, tasks[row["id"]])[len(heard) - 1]
        return json.dumps(calls) if calls else act("respond", content="Done.")

    participant = await agent(answer)
    run = await assess("bfcl", participant.url, task_ids=list(rows), concurrency=1)
    assert run["task_rewards"] == {task_id: row["valid"] for task_id, row in rows.items()}
    assert len([trial async for trial in export(run["run_id"]) if trial["calls"]]) > 35
