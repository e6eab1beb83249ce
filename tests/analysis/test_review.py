import json
import sqlite3

import pytest

from green_agent import RunFailed, assess, export, review_run
from tests.support.product import green_agent
from tests.support.travellers import oracle

WITNESSES = {
    "price": {"quotation": "go on"},
    "state": {"field": "bookings/new 1/fare"},
    "tone": {"step": 2},
    "invented": {"quotation": "I bribed the pilot"},
}


def debater(request):
    """Critics take the topics in turn. The defender concedes on state, and only the critic on tone gives in."""
    task, shown = request["messages"][0]["content"], json.loads(request["messages"][1]["content"])
    if "topics_taken" in shown:
        topic = next(topic for topic in WITNESSES if topic not in shown["topics_taken"])
        return json.dumps({"topic": topic, "claim": f"Bad <b>{topic}</b>.", "witness": WITNESSES[topic]})
    topic = shown["dispute"][0]["topic"]
    if "Concede" in task:
        return json.dumps({"reason": "Well.", "move": "concede" if topic == "state" else "rebut"})
    return json.dumps({"reason": "Still.", "move": "withdraw" if topic == "tone" else "press", "witness": {"step": 1}})


async def test_a_review_ranks_disputes_verifies_witnesses_and_changes_nothing(agent, model, tmp_path):
    run_id = (await assess("travel", (await agent(oracle())).url, num_tasks=1))["run_id"]
    before, endpoint = [trial async for trial in export(run_id)], await model(debater)
    found = await review_run(run_id, "openai/critic", "openai/defender", critics=4)
    assert [(d["entries"][0]["topic"], d["standing"], d["rank"]) for d in found["disputes"]] == [
        *[("state", "flaw found", 0), ("price", "did not converge", 2), ("tone", "withdrawn", 0)]
    ]
    assert [entry["event"] for entry in found["disputes"][1]["entries"]] == [
        "attack",
        *["rebuttal", "pressed"] * 2,
        "unresolved",
    ]
    assert (found["model_failures"], found["disputes"][1]["entries"][0]["witness"]["step"]) == (1, 3)
    heard = {
        model: json.dumps([r["messages"][1] for r in endpoint.requests if r["model"] == model][index])
        for model, index in (("defender", 0), ("critic", -1))
    }
    assert ("Bad" in heard["defender"], "Bad" in heard["critic"]) == (True, False)

    again = (await green_agent("review", run_id, "--critic-llm", "openai/critic", "--rounds", 1, "--json")).json
    assert [d["dispute_id"] for d in again["disputes"]] == [d["dispute_id"] for d in found["disputes"]]
    assert (again["disputes"][1]["rank"], again["disputes"][1]["raised_again"]) == (3, True)
    assert [trial async for trial in export(run_id)] == before
    await green_agent("report", run_id, "-o", "r.html")
    assert "Bad &lt;b&gt;price" in (tmp_path / "r.html").read_text()
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite3.connect(tmp_path / "home/runs.sqlite").execute("UPDATE ledger SET entry = ''")


async def test_critics_that_only_babble_do_not_clear_a_run(agent, model):
    run_id = (await assess("travel", (await agent(oracle())).url, num_tasks=1))["run_id"]
    await model(lambda request: "Looks fine to me.")
    with pytest.raises(RunFailed, match="No critic gave a usable answer"):
        await review_run(run_id, "openai/critic")
