import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from aiohttp import web

from benchmarks.travel import travel
from green_agent import BadRequest, Check, assess, compare, export, regrade
from tests.support.product import green_agent
from tests.support.travellers import oracle


async def test_verdicts_and_the_gate(agent):
    good = (await agent(oracle())).url
    a, b, c = [(await assess("travel", who, num_tasks=20))["run_id"] for who in ("idle", "baseline", good)]
    worse = await green_agent("compare", c, a, "--fail-if-worse", "--json")
    assert (worse.code, json.loads(worse.stdout)["verdict"], json.loads(worse.stdout)["difference"]) == (
        1,
        "worse",
        -100,
    )
    assert (await green_agent("compare", a, c, "--fail-if-worse")).stdout.startswith("B is better: +100.0 points")
    close = await compare(a, b)
    assert (close["verdict"], close["lost"], close["difference"]) == ("unresolved", [], 5 * len(close["gained"]))
    assert close["interval"][0] < 0 < close["more_tasks"]


async def test_incomparable_runs_are_refused_with_the_reason(model, monkeypatch):
    await model(lambda request: "Hello.")
    base = (await assess("travel", "idle", num_tasks=2))["run_id"]
    changes = {"seed": {"seed": 1}, "user simulator": {"user_llm": "openai/m"}, "tasks differ": {"num_tasks": 3}}
    for reason, change in changes.items():
        other = (await assess("travel", "idle", **{"num_tasks": 2} | change))["run_id"]
        with pytest.raises(BadRequest, match=reason):
            await compare(base, other)
    assert (await compare(base, other, shared_tasks=True))["tasks"] == 2
    monkeypatch.setattr(travel, "version", "2")
    with pytest.raises(BadRequest, match="benchmark version"):
        await compare(base, (await assess("travel", "idle", num_tasks=2))["run_id"])


async def test_regrading_uses_todays_grader_without_the_participant(agent, monkeypatch):
    participant = await agent(oracle())
    row, grade = await assess("travel", participant.url, num_tasks=10), travel.grade
    await participant.stop()

    def harsher(task, trial):
        return grade(task, trial).with_verdicts([Check(name="amount", passed="refund" not in task.id)])

    monkeypatch.setattr(travel, "grade", harsher)
    again = await regrade(row["run_id"])
    assert [(c.task_id, c.after, c.checks) for c in again.changes] == [("refund-easy-1", "failed", ("amount",))]
    assert (again.row["score"], (await compare(row["run_id"], row["run_id"]))["a"]["pass_rate"]) == (9, 100)


async def test_each_format_holds_every_trial_and_text_stays_text(agent):
    Path("q.csv").write_text('id,question,answer,kind\n=1+1,a,x,@SUM(A1)\n2,b,"<y>&",-2\n3,c,z,"a;=b"\n')
    replies = {"a": "x", "b": "\x00\x1b]]>\u2028", "c": web.Response(status=500)}
    run_id = (await assess("q.csv", (await agent(lambda heard: replies[heard[0][0]])).url))["run_id"]
    lines = (await green_agent("export", run_id)).stdout.splitlines()
    assert list(map(json.loads, lines)) == [trial async for trial in export(run_id)]
    assert json.loads(lines[1])["trial"]["steps"][1]["text"] == replies["b"]

    for file in "out/r.csv", "out/r.xml":
        assert (await green_agent("export", run_id, "-o", file)).code == 0
    rows = list(csv.DictReader(Path("out/r.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["task_id"], row["outcome"], row["tag:kind"]) for row in rows] == [
        *[("'=1+1", "passed", "'@SUM(A1)"), ("2", "failed", "'-2"), ("3", "participant_fault", "a;'=b")]
    ]
    suite = ElementTree.parse("out/r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), "<y>&" in suite.find("*/failure").text) == ("3", "2", True)
