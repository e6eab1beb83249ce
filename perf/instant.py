"""A participant in a process of its own, which costs as little as it can: `python -m perf.instant PORT DELAY`.

It solves the default `travel` tasks, and gives every other benchmark one call of its first tool and then words.
"""

import asyncio
import contextlib
import re
import sys

import uvloop
from mcp import Client

from benchmarks.travel.stories import list_tasks, story_of
from green_agent.participants.prompt import MCP_MARKER
from tests.support.over_mcp import endpoint_of
from tests.support.product import finish, free_port, start
from tests.support.scripted import ScriptedAgent, act, as_reply


def scripts():
    stories = [story_of(task) for task in list_tasks(0, 120)]
    replies = [["Go on."] * (len(s.stages) - 1) + [as_reply([call]) for call in s.reference] for s in stories]
    return {story.stages[0]: own for story, own in zip(stories, replies, strict=True)}


async def one_call_over_mcp(heard):
    async with Client(endpoint_of(heard)) as client:
        for tool in (await client.list_tools()).tools[:1]:
            await client.call_tool(tool.name)


async def serve(port, delay):
    solutions = scripts()

    async def script(heard):
        """In place of the first message it keeps its replies, and of later ones nothing."""
        participant.requests.clear()
        if len(heard) > 1:
            heard[-1] = None
        elif MCP_MARKER in heard[0]:
            heard[0] = await one_call_over_mcp(heard) or []
        else:
            first_tool = re.search(r'"name": "([^"]+)"', heard[0])
            heard[0] = solutions.get(heard[0].rpartition("\n")[2]) or [act(first_tool[1]) if first_tool else "7"]
        return await asyncio.sleep(delay, heard[0][len(heard) - 1] if len(heard) <= len(heard[0]) else "Done.")

    participant = ScriptedAgent(script)
    participant.port = port
    async with participant:
        print(participant.url, flush=True)
        await asyncio.Event().wait()


@contextlib.asynccontextmanager
async def instant_agent(delay=0):
    process = await start("-m", "perf.instant", free_port(), delay, command=sys.executable)
    try:
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.kill()
        await finish(process)


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), float(sys.argv[2])))
