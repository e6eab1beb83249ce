"""A real Temporal dev server on loopback, with workers as processes."""

import asyncio
import base64
import contextlib
import random
from pathlib import Path

import pytest

from green_agent import export
from green_agent.cluster.coordinator import LONGEST_QUEUED
from tests.endurance.test_resume import scores
from tests.support.outside import outside
from tests.support.over_mcp import over_mcp
from tests.support.product import assess_over_a2a, finish, free_port, green_agent, served, start, until
from tests.support.travellers import oracle

pytestmark = pytest.mark.slow
SOLVE = oracle()
ECHO = """
from green_agent import *
class Echo(Benchmark):
    name, version, description = "echo", "{}", ""
    def tasks(self, settings): return [Task(id="1")]
    async def play(self, task, session): return (await session.participant().turn([session.preset(USER, "?")])).actor
    def grade(self, task, trial): return Grade(checks=(Check(name="any", passed=True),))
benchmark = Echo()
"""


@contextlib.asynccontextmanager
async def running(process):
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await finish(process)


@pytest.fixture
async def temporal(stack):
    program, port = outside("GREEN_AGENT_TEMPORAL"), free_port()
    options = "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "never"
    server = await stack.enter_async_context(running(await start("server", "start-dev", *options, command=program)))
    await server.stdout.readline()
    return "--temporal", f"127.0.0.1:{port}"


@pytest.fixture
def worker(stack, temporal):
    async def join(*options):
        process = await stack.enter_async_context(running(await start("worker", *temporal, *options)))
        assert b"joined" in await process.stderr.readline()
        return process

    return join


async def test_a_killed_worker_changes_nothing_in_the_row(temporal, worker, agent):
    in_flight, peak = 0, 0

    async def script(heard):
        nonlocal in_flight, peak
        peak = max(peak, in_flight := in_flight + 1)
        try:
            await asyncio.sleep(0.05)
        finally:
            in_flight -= 1
        return SOLVE(heard) if "cancel" not in heard[0][-400:] else "No."

    participant = await agent(script)
    doomed, _ = await worker("--slots", 3), await worker("--slots", 3)
    command = "run", "travel", "--agent", participant.url, "--num-tasks", 40, "--concurrency", 5, "--json"
    run = await start(*command, *temporal)
    await until(lambda: len(participant.contexts) > 12)
    doomed.kill()
    row = (await finish(run)).json
    assert len(participant.contexts) > 40
    assert 3 < peak <= 5
    assert scores(row) == scores((await green_agent(*command)).json)


async def test_mcp_under_serve_budget_and_cancel_hold_across_workers(temporal, worker, agent, model):
    await model(lambda request: "Hello.")
    await worker()
    async with served("serve", *temporal) as url:
        row = await assess_over_a2a(url, (await agent(over_mcp(SOLVE))).url, num_tasks=3, tool_delivery="mcp")
    assert row["score"] == 3

    options = "--user-llm", "openai/m", "--token-budget", 100, "--concurrency", 1
    spent = await green_agent("run", "travel", "--agent", "idle", *options, *temporal)
    assert (spent.code, "1 of 120 trials are stored" in spent.stderr) == (3, True), spent.stderr

    dropped = []

    async def hanging(heard):
        try:
            await asyncio.sleep(3600)
        finally:
            dropped.append(heard)

    participant = await agent(hanging)
    run = await start("run", "travel", "--agent", participant.url, *temporal)
    await until(lambda: len(participant.contexts) == 8)
    run.terminate()
    await until(lambda: len(dropped) == 8)
    assert (await finish(run)).code == 3


async def test_a_run_waits_for_its_first_worker(temporal, worker):
    run = await start("run", "travel", "--agent", "baseline", "--num-tasks", 2, "--json", *temporal)
    assert b"No worker has joined" in await run.stderr.readline()
    await asyncio.sleep(LONGEST_QUEUED.total_seconds() + 3)
    await worker()
    assert (await finish(run)).json["score"] == 2


async def test_a_large_record_arrives_whole_and_another_version_is_refused(temporal, worker, agent):
    noise = base64.b64encode(random.Random(0).randbytes(4 * 2**20)).decode()
    participant = await agent(lambda heard: noise)
    for version in "12":
        Path(f"echo{version}.py").write_text(ECHO.format(version))
    await worker("--benchmark", "echo1.py")
    row = (await green_agent("run", "echo1.py", "--agent", participant.url, "--json", *temporal)).json
    (record,) = [record async for record in export(row["run_id"])]
    assert (record["trial"]["steps"][1]["text"] == noise, len(participant.contexts)) == (True, 1)
    refused = await green_agent("run", "echo2.py", "--agent", participant.url, *temporal)
    assert (refused.code, "version 2 of echo, but version 1 is here" in refused.stderr) == (3, True)
