"""Time the product at scale: `python -m perf.scale [NAME…]`. Without names, all measurements are made."""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks.bfcl import bfcl
from green_agent import Settings, assess, export
from perf.episode import cpu_seconds, started
from perf.instant import instant_agent
from tests.support.product import COMMAND, assess_over_a2a, finish, rows_of, rpc, served, start, text_message
from tests.support.scripted import ScriptedModel, own_turns

MEASUREMENTS = {}


def measurement(function):
    MEASUREMENTS[function.__name__] = function


@dataclass
class Timing:
    seconds: float
    cpu: float
    megabytes: float
    done: object

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB"


async def timed(*arguments, command=COMMAND):
    began, process = time.perf_counter(), await start(*arguments, command=command)
    watched, ending, cpu, peak = psutil.Process(process.pid), asyncio.create_task(finish(process, 3600)), 0, 0
    while not (await asyncio.wait([ending], timeout=0.05))[0]:
        try:
            cpu, peak = sum(watched.cpu_times()[:4]), max(peak, watched.memory_info().rss)
        except psutil.NoSuchProcess:
            continue
    assert ending.result().code in (0, 1), ending.result().stderr
    return Timing(time.perf_counter() - began, cpu, peak / 2**20, ending.result())


def sums(count):
    path = Path(os.environ["GREEN_AGENT_HOME"], f"sums{count}.csv")
    path.write_text("question,answer,level\n" + "".join(f"What is {n} + 7?,{n + 7},L{n % 3}\n" for n in range(count)))
    return path


@measurement
async def start_up():
    yield f"--help: {statistics.median([(await timed('--help')).seconds for _ in range(9)]):.2f} s"
    waits = []
    for _ in range(5):
        async with started(f"{COMMAND} serve --port {{port}}", os.environ) as (_, _, seconds):
            waits.append(seconds)
    yield f"serve, until its card answers: {statistics.median(waits):.2f} s"


@measurement
async def in_flight():
    async with instant_agent(delay=1) as url:
        run = await timed(
            "run", "travel", "--agent", url, "--num-tasks", 100, "--num-trials", 10, "--concurrency", 1000, "--json"
        )
    ideal = max([trial["effort"]["turns"] async for trial in export(run.done.json["run_id"])])
    yield f"1,000 travel trials at 1 s a reply: {run}; {run.seconds / ideal:.2f} times the ideal of {ideal} s"


@measurement
async def long_run():
    async with instant_agent() as url:
        idle = await timed("run", "travel", "--agent", url, "--num-tasks", 1)
        for trials in 10, 1000:
            run = await timed("run", "travel", "--agent", url, "--num-tasks", 100, "--num-trials", trials)
            yield f"{100 * trials:,} travel trials: {run}; {10 * (run.cpu - idle.cpu) / trials:.2f} ms of CPU each"


@measurement
async def card_under_load():
    async with (
        instant_agent() as agent,
        ScriptedModel(brief_user) as model,
        served("serve", env=model.environment) as url,
    ):
        loads = {
            "litellm and τ² telecom load": {"benchmark": "tau2/telecom", "user_llm": "openai/m", "num_tasks": 20},
            "BFCL loads": {"benchmark": "bfcl", "num_tasks": 200},
            "mcp loads": {"tool_delivery": "mcp", "num_tasks": 20},
            "1,000 trials are in flight": {"num_tasks": 100, "num_trials": 30, "concurrency": 1000},
        }
        for name, config in loads.items():
            work, waits = asyncio.create_task(assess_over_a2a(url, agent, **config)), []
            async with httpx.AsyncClient(timeout=60) as client:
                while not (await asyncio.wait([work], timeout=0.02))[0]:
                    waits.append((await client.get(url + ".well-known/agent.json")).elapsed.total_seconds() * 1000)
            await work
            slow = f"{sum(wait > 100 for wait in waits)} of {len(waits)} over 100 ms"
            yield f"the card, while {name}: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms, {slow}"


@measurement
async def server_memory():
    async with instant_agent() as agent, served("serve") as url:
        for count in range(1, 1001):
            await assess_over_a2a(url, agent, num_tasks=2)
            if count in (100, 500, 1000):
                yield f"after {count:,} assessments: {psutil.Process(url.process.pid).memory_info().rss / 2**20:.1f} MB"


def brief_user(request):
    return "Hello." if own_turns(request) < 2 else "###STOP###"


@measurement
async def interfaces():
    names = "travel tau2/retail tau2/airline tau2/telecom tau/retail bfcl/multiple bfcl/multi_turn_base office/calendar"
    quiz = sums(100)
    async with instant_agent() as agent, ScriptedModel(brief_user) as model:
        os.environ.update(model.environment)
        async with served("serve", "--benchmark", quiz) as url:
            server = psutil.Process(url.process.pid)
            for name in [*names.split(), "office/safety", "office/team", str(quiz)]:
                roles = ["analyzer", "synthesizer"] if "team" in name else ["agent"]
                config = {"num_tasks": 30, **({"user_llm": "openai/m"} if name.startswith("tau") else {})}
                config |= {"judge_llm": "none"}

                async def served_ms(**more):
                    request = {"participants": dict.fromkeys(roles, agent), "config": config | more}  # noqa: B023
                    request["config"]["benchmark"] = Path(name).stem if name.endswith(".csv") else name  # noqa: B023
                    before = cpu_seconds(server)
                    (row,) = rows_of((await rpc(url, "message/send", text_message(json.dumps(request))))["result"])
                    return 1000 * (cpu_seconds(server) - before) / sum(row["counts"].values())

                options = [f"--{key.replace('_', '-')}={value}" for key, value in config.items()]
                options += [f"--agent={role}={agent}" for role in roles]
                small, large = [await timed("run", name, *options, "--num-trials", trials) for trials in (1, 10)]
                await served_ms(tool_delivery="mcp", num_tasks=1)
                await assess(name, dict.fromkeys(roles, agent), **config)
                began = time.perf_counter()
                await assess(name, dict.fromkeys(roles, agent), **config, num_trials=10)
                python = time.perf_counter() - began
                yield (
                    f"{Path(name).name if name.endswith('.csv') else name}: run {small.seconds:.1f} s for 30 trials, "
                    f"{large.seconds:.1f} s for 300; Python {python:.1f} s for 300; served, "
                    f"{await served_ms(num_trials=10):.1f} ms of CPU a trial, "
                    f"and {await served_ms(tool_delivery='mcp', num_trials=2):.1f} ms over MCP"
                )


@measurement
async def analysis():
    page = Path(os.environ["GREEN_AGENT_HOME"], "report.html")
    async with instant_agent() as agent:
        for trials in 5, 50:
            a, b = [(await assess("travel", agent, num_tasks=100, num_trials=trials))["run_id"] for _ in "ab"]
            commands = ("report", a, "-o", page), ("compare", a, b), ("regrade", a), ("export", a, "-o", os.devnull)
            times = [f"{command[0]} {(await timed(*command)).seconds:.1f} s" for command in commands]
            yield f"{100 * trials:,} travel trials: {', '.join(times)}; the page opens in {await opening(page):.2f} s"
    for tasks in 120, 1200:
        yield f"audit of {tasks:,} travel tasks: {await timed('audit', 'travel', '--num-tasks', tasks)}"


async def opening(page):
    from benchmarks.browser import launch

    async with launch(offline=True) as browser:
        tab = await browser.new_page()
        began = time.perf_counter()
        await tab.goto(page.as_uri())
        await tab.wait_for_selector(".grid .cell")
        return time.perf_counter() - began


@measurement
async def regrade_tau2():
    async with instant_agent() as agent, ScriptedModel(brief_user) as model:
        os.environ.update(model.environment)
        row = await assess("tau2/retail", agent, num_tasks=100, num_trials=10, user_llm="openai/m", judge_llm="none")
    yield f"regrade of 1,000 τ² retail trials: {await timed('regrade', row['run_id'])}"


@measurement
async def large_inputs():
    single_turn = sum("multi_turn" not in task.id for task in bfcl.tasks(Settings()))
    async with instant_agent() as agent:
        yield f"{single_turn:,} BFCL tasks: {await timed('run', 'bfcl', '--agent', agent, '--num-tasks', single_turn)}"
        yield f"one of 100,000 questions: {await timed('run', sums(100_000), '--agent', agent, '--num-tasks', 1)}"


async def main():
    for name in sys.argv[1:] or MEASUREMENTS:
        async for line in MEASUREMENTS[name]():
            print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "data").symlink_to(bfcl.data[0].fetch().parent)
        os.environ["GREEN_AGENT_HOME"] = home
        asyncio.run(main())
