"""Play one run under seeded participant and model faults, kill it again and again, and check every trial.

python -m perf.soak [--trials 20000] [--kills 20] [--seed 0]
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from aiohttp import web

from green_agent.engine.store import Store
from tests.support.product import finish, start
from tests.support.scripted import ScriptedAgent, ScriptedModel, model_error

FATES = {
    "right": (70, "passed"),
    "wrong": (10, "failed"),
    "busy once": (4, "passed"),
    "crashes": (3, "participant_fault"),
    "hangs up": (2, "participant_fault"),
    "babbles": (2, "participant_fault"),
    "hangs": (0.5, "participant_fault"),
    "model fails once": (3, "passed"),
    "model is rate-limited once": (3, "passed"),
    "model always fails": (1, "unscored"),
}


class Troubles:
    def __init__(self, trials, dice):
        self.fates = dice.choices(list(FATES), [weight for weight, _ in FATES.values()], k=trials)
        self.visits, self.model_visits = Counter(), Counter()
        self.settled, self.played_again = set(), set()
        self.agent = ScriptedAgent(self.answer)

    def speak(self, request):
        number = int(request["messages"][-1]["content"])
        fate, first = self.fates[number], not self.model_visits[number]
        self.model_visits[number] += 1
        if fate == "model always fails":
            return model_error(400, "No.")
        if first and fate.startswith("model"):
            return model_error(429 if "rate" in fate else 500, "Later.", headers={"Retry-After": "0.1"})
        return str(number)

    def answer(self, heard):
        number = int(heard[-1])
        self.visits[number] += 1
        self.played_again |= {number} & self.settled
        match self.fates[number]:
            case "wrong":
                return "No idea."
            case "busy once" if self.visits[number] == 1:
                return web.Response(status=503)
            case "crashes":
                return web.Response(status=500)
            case "hangs up":
                self.agent.request.transport.abort()
                return web.Response()
            case "babbles":
                return web.Response(text="{")
            case "hangs":
                return asyncio.sleep(3600)
        return str(number)


async def stored_outcomes():
    async with Store.open() as store:
        (listing,) = await store.runs()
        results = await store.results(listing.run.run_id)
    assert len({result.task_id for result in results}) == len(results), "a trial is stored twice"
    return listing.run.run_id, {int(result.task_id): result.outcome for result in results}


async def soak(trials, kills, seed):
    """Raises AssertionError for a trial that is lost, doubled or wrongly blamed. Returns the final row's counts."""
    dice = random.Random(seed)
    troubles = Troubles(trials, dice)
    async with troubles.agent as agent, ScriptedModel(troubles.speak) as model:
        options = "--agent", agent.url, "--num-tasks", trials, "--concurrency", 32, "--turn-timeout", 8
        command, before = ("run", Path(__file__).with_name("ordeal.py"), *options), {}
        for moment in sorted(dice.sample(range(40, trials * 9 // 10), kills)):
            process = await start(*command, env=model.environment)
            while len(troubles.visits) < moment and process.returncode is None:  # noqa: ASYNC110
                await asyncio.sleep(dice.uniform(0, 0.02))
            await asyncio.sleep(dice.uniform(0, 0.05))
            process.kill()
            assert (killed := await finish(process)).code == -9, killed.stderr
            run_id, outcomes = await stored_outcomes()
            assert before.items() <= outcomes.items(), "a stored trial was lost"
            command, before = ("resume", run_id), outcomes
            await asyncio.sleep(0.1)  # Requests of the dead process may still be on their way.
            troubles.settled = {number for number, outcome in outcomes.items() if outcome != "unscored"}
        process = await start(*command, "--json", env=model.environment)
        row = (await finish(process, seconds=3600)).json
    assert not troubles.played_again, f"stored trials were played again: {troubles.played_again}"
    assert (await stored_outcomes())[1] == {number: FATES[fate][1] for number, fate in enumerate(troubles.fates)}
    return row["counts"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as os.environ["GREEN_AGENT_HOME"]:
        began = time.perf_counter()
        counts = asyncio.run(soak(**vars(parser.parse_args())))
        print(f"None lost, doubled or wrongly blamed, in {time.perf_counter() - began:.0f} s: {counts}")
