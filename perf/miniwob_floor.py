"""What MiniWoB++ gives for no attempt at its tasks: `python -m perf.miniwob_floor`."""

import asyncio
import os
import random
import re
import tempfile

from green_agent import assess
from tests.support.scripted import ScriptedAgent, act

CLICKS = 5


def clicking_at_random(heard):
    refs = re.findall(r"\[ref=(\w+)\]", "".join(heard))
    dice = random.Random("".join(heard))
    return act("click", target=dice.choice(refs)) if refs and len(heard) <= CLICKS else "I give up."


async def main():
    for name, script in {"doing nothing": lambda heard: "No.", f"{CLICKS} random clicks": clicking_at_random}.items():
        async with ScriptedAgent(script) as agent:
            row = await assess("miniwob", agent.url, concurrency=3)
        print(name + ": {score:g} pass, {strict_score:g} strictly, in {time_used:.0f} s; {counts}".format(**row))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["GREEN_AGENT_HOME"]:
        asyncio.run(main())
