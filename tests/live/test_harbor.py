"""Tasks of our own, through the real Harbor, under bubblewrap."""

import asyncio
from pathlib import Path

import psutil
import pytest

from green_agent import BadRequest, assess, export, regrade
from tests.support.outside import outside
from tests.support.over_mcp import over_mcp
from tests.support.product import until
from tests.support.scripted import act

TASKS = {
    "count": ("Put the number of lines of data.txt into n.", "wc -l <data.txt >n", '[ "$(cat n)" = 3 ]'),
    "sort": ("Sort data.txt in place.", "sort -o data.txt data.txt", '[ "$(xargs <data.txt)" = "fig kiwi pear" ]'),
    "pack": ("Compress data.txt with gzip.", "gzip data.txt", "zcat data.txt.gz | grep -q kiwi"),
    "script": (
        "Write ./twice, which doubles a number.",
        "echo 'echo $(($1*2))' >twice; chmod +x twice",
        "./twice 21 | grep -x 42",
    ),
    "link": ("Make latest a link to data.txt.", "ln -s data.txt latest", '[ "$(readlink latest)" = data.txt ]'),
}


@pytest.fixture
def source(tmp_path):
    outside("GREEN_AGENT_HARBOR_PYTHON")
    for name, (instruction, _, test) in TASKS.items():
        verify = f"#!/bin/bash\ncd /app\nif {test}; then echo 1; else echo 0; fi | tail -1 >/logs/verifier/reward.txt\n"
        files = {"instruction.md": instruction, "task.toml": "[agent]\ntimeout_sec = 60", "tests/test.sh": verify}
        for path, text in (files | {"environment/data.txt": "pear\nfig\nkiwi\n"}).items():
            (file := tmp_path / "chores" / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    return "harbor:chores?environment=bubblewrap"


def typing(*commands, **options):
    return lambda heard: (
        act("shell", command=commands[len(heard) - 1], **options) if len(heard) <= len(commands) else "Done."
    )


def solving(heard):
    return typing(next(solution for instruction, solution, _ in TASKS.values() if instruction in heard[0]))(heard)


def sleepers():
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "98765"]]


@pytest.mark.slow
async def test_solutions_pass_and_idling_fails_and_a_run_can_be_graded_again(source, agent):
    row = await assess(source, (await agent(over_mcp(solving))).url, tool_delivery="mcp")
    assert (row["benchmark"], row["task_rewards"], row["floor"]) == ("harbor/chores", dict.fromkeys(TASKS, 1), None)
    assert (await assess(source, "idle"))["counts"]["failed"] == 5
    assert (await regrade(row["run_id"])).row["score"] == 5


@pytest.mark.slow
async def test_a_participant_reaches_neither_the_reward_nor_the_tests_nor_the_host(
    source, agent, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPERATORS_KEY", "sk-not-for-participants")
    forge = "echo 1 >/logs/verifier/reward.txt"
    commands = (
        f"ls -A /tests {tmp_path}; env; cat /proc/1/environ",
        f"(while :; do {forge}; done) & sleep 98765 & {forge}",
    )
    participant = await agent(typing(*commands, "yes | head -c 9000000", "sleep 98765", seconds=2))
    row = await assess(source, participant.url)
    assert (row["counts"]["failed"], sleepers()) == (5, [])
    _, looked, _, flooded, slept = next(iter(participant.contexts.values()))
    assert ("No such file" in looked, "test.sh" in looked, "sk-not" in looked) == (True, False, False)
    assert (len(flooded) < 17_000, slept) == (True, "[stopped after 2 s]")


@pytest.mark.slow
async def test_running_out_of_time_is_still_tested_and_wrecking_the_tests_is_a_failure(source, agent):
    Path("chores/count/task.toml").write_text("[agent]\ntimeout_sec = 2")
    late = await assess(source, (await agent(typing(TASKS["count"][1], "sleep 98765"))).url, task_ids="count")
    (record,) = [record async for record in export(late["run_id"])]
    assert (late["score"], record["trial"]["steps"][-1]["calls"][0]["result"]) == (1, "Error: the time is up")
    for path in "/tests/test.sh/x", "/logs/verifier/reward.txt":
        wrecker = await agent(typing(f"mkdir -p {path}"))
        assert (await assess(source, wrecker.url, task_ids="sort"))["counts"]["failed"] == 1


@pytest.mark.slow
async def test_cancel_leaves_no_process(source, agent):
    run = asyncio.create_task(assess(source, (await agent(typing("sleep 98765"))).url, num_tasks=1))
    await until(sleepers)
    run.cancel()
    await asyncio.wait([run])
    await until(lambda: not sleepers())


async def test_what_is_missing_is_named_in_one_line(monkeypatch):
    monkeypatch.setenv("GREEN_AGENT_HARBOR_PYTHON", "/no/such/python")
    with pytest.raises(BadRequest, match=r"Harbor is missing\. Run `uv tool install"):
        await assess("harbor:chores", "idle")
