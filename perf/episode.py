"""Measure green agents, given their commands, on one τ² retail episode.

    python -m perf.episode --green 'ours=green-agent serve --port {port}' --green 'other=python server.py --port {port}'

The episode is task 0: ten agent turns (six calls, four replies) and five turns of a model-played user.
The participant and the model are scripts on loopback. The task list is filled with copies of the task.
"""

import argparse
import asyncio
import contextlib
import json
import os
import shlex
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.tau.data import TAU2
from tests.support.product import assess_over_a2a, finish, free_port, start
from tests.support.scripted import ScriptedAgent, ScriptedModel, act, own_turns, tool_calls

FEW, MANY, BATCH = 5, 45, 20
DELAY = 0.2
CALLS = 15
RETAIL = "data/tau2/domains/retail"


def prepare_data(folder):
    """Returns the agent's ten replies."""
    shutil.copytree(TAU2.fetch(), folder, copy_function=shutil.copyfile)
    task = json.loads((folder / RETAIL / "tasks.json").read_text())[0]
    ids = [str(number) for number in range(MANY)]
    (folder / RETAIL / "tasks.json").write_text(json.dumps([{**task, "id": task_id} for task_id in ids]))
    (folder / RETAIL / "split_tasks.json").write_text(json.dumps({"base": ids}))
    find, *reads, write = [act(a["name"], **a["arguments"]) for a in task["evaluation_criteria"]["actions"]]
    say = act("respond", content="Could you confirm that for me, please?")
    return [say, find, act("get_user_details", user_id="yusuf_rossi_9620"), say, *reads, say, write, say]


def cpu_seconds(process):
    return sum(sum(p.cpu_times()[:2]) for p in (process, *process.children(recursive=True)))


@contextlib.asynccontextmanager
async def started(command, environment):
    port = free_port()
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(*shlex.split(command.format(port=port)), env=environment, **quiet)
    url = f"http://127.0.0.1:{port}/"
    try:
        async with httpx.AsyncClient() as client, asyncio.timeout(60):
            began = time.perf_counter()
            while True:
                with contextlib.suppress(httpx.ConnectError):
                    (await client.get(url + ".well-known/agent-card.json")).raise_for_status()
                    break
                await asyncio.sleep(0.02)
        yield url, psutil.Process(process.pid), time.perf_counter() - began
    finally:
        process.terminate()
        await process.wait()


async def measure(command, folder, replies, repeats):
    delay = 0

    async def agent_script(heard):
        return await asyncio.sleep(delay, replies[len(heard) - 1])

    async def user_script(request):
        return await asyncio.sleep(delay, user_reply(request))

    async with ScriptedAgent(agent_script) as agent, ScriptedModel(user_script) as model:
        environment = {
            **os.environ,
            **model.environment,
            "GREEN_AGENT_HOME": str(folder / "home"),
            "GREEN_AGENT_DATA": str(folder),
            "TAU2_DATA_DIR": str(folder / "tau2/data"),
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        async with started(command, environment) as (url, process, start_up):

            async def episodes(count, concurrency):
                cpu, wall = cpu_seconds(process), time.perf_counter()
                config = {"domain": "retail", "num_tasks": count, "user_llm": "openai/gpt-4o-mini"}
                row = await assess_over_a2a(url, agent.url, **config, concurrency=concurrency)
                assert row["score"] == count, row
                return cpu_seconds(process) - cpu, time.perf_counter() - wall

            await episodes(FEW, 1)
            marginal = [
                ((await episodes(MANY, 1))[0] - (await episodes(FEW, 1))[0]) / (MANY - FEW) for _ in range(repeats)
            ]
            delay = DELAY
            batch = statistics.median([(await episodes(BATCH, BATCH))[1] for _ in range(repeats)])
            return statistics.median(marginal), batch, start_up, process.memory_info().rss


async def measure_inspect(program, folder, replies):
    """Inspect has no server, and calls the agent as a model. Its batch includes its start-up."""
    delay = 0

    async def script(request):
        if request["model"] == "user":
            return await asyncio.sleep(delay, user_reply(request))
        action = json.loads(replies[sum(m["role"] == "assistant" for m in request["messages"][2:])])
        reply = "Could you confirm that?" if action["name"] == "respond" else tool_calls(tuple(action.values()))
        return await asyncio.sleep(delay, reply)

    async def episodes(count, concurrency):
        user = {"model": "openai/user", "model_args": {"responses_api": False}}
        command = "eval", "inspect_evals/tau2_retail", "--display=none", f"--log-dir={folder}/logs", f"--limit={count}"
        command += "--model=openai/agent", "-Mresponses_api=false", f"--model-role=user={json.dumps(user)}"
        command += f"--max-connections={concurrency}", f"-Ttasks_file_override={folder}/tau2/{RETAIL}/tasks.json"
        cpu, wall, asked = sum(os.times()[2:4]), time.perf_counter(), len(model.requests)
        done = await finish(await start(*command, command=program, env=model.environment), 3600)
        assert len(model.requests) - asked == CALLS * count, (len(model.requests) - asked, done.stderr)
        return sum(os.times()[2:4]) - cpu, time.perf_counter() - wall

    async with ScriptedModel(script) as model:
        await episodes(1, 1)
        cpu = ((await episodes(FEW, 1))[0] - (await episodes(1, 1))[0]) / (FEW - 1)
        delay = DELAY
        return cpu, (await episodes(BATCH, BATCH))[1]


def user_reply(request):
    return "Yes, please." if own_turns(request) < 4 else "Thanks. ###STOP###"


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--green", action="append", metavar="NAME=COMMAND", help="The command takes {port}.")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--inspect", metavar="PROGRAM", help="Inspect's command, installed with inspect-evals.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        replies = prepare_data(Path(scratch) / "tau2")
        for entry in options.green or ["ours=green-agent serve --port {port}"]:
            name, _, command = entry.partition("=")
            cpu, batch, start_up, memory = await measure(command, Path(scratch), replies, options.repeats)
            print(
                f"{name}: {1000 * cpu:.1f} ms of CPU an episode; {BATCH} episodes in {batch:.2f} s "
                f"({batch / (CALLS * DELAY):.2f} times the ideal); card after {start_up:.2f} s; {memory / 2**20:.0f} MB"
            )
        if options.inspect:
            cpu, batch = await measure_inspect(options.inspect, Path(scratch), replies)
            print(f"Inspect: {1000 * cpu:.0f} ms of CPU an episode; {BATCH} episodes in {batch:.0f} s")


if __name__ == "__main__":
    asyncio.run(main())
