"""Runs under a2a-sdk 0.3: serves a participant, has the green agent assess it, and prints the rows."""

import asyncio
import contextlib
import json
import sys

import httpx
import uvicorn
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory, create_text_message_object
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, DataPart, Part, TextPart
from a2a.utils import new_task


class LooksOnce(AgentExecutor):
    """Calls a tool at the start of each context, and then only talks."""

    contexts = set()

    async def execute(self, context, event_queue):
        task = new_task(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        look_up = DataPart(data={"name": "get_booking", "arguments": {"booking_id": "X"}})
        await updater.add_artifact([Part(root=TextPart(text="Hm.") if task.context_id in self.contexts else look_up)])
        self.contexts.add(task.context_id)
        await updater.complete()

    async def cancel(self, context, event_queue):
        raise NotImplementedError


async def main(green_url, port):
    url = f"http://127.0.0.1:{port}/"
    modes = {"default_input_modes": ["text"], "default_output_modes": ["text"]}
    card = AgentCard(name="old", description="", url=url, version="1", capabilities={}, skills=[], **modes)
    app = A2AStarletteApplication(card, DefaultRequestHandler(LooksOnce(), InMemoryTaskStore())).build()
    server = uvicorn.Server(uvicorn.Config(app, port=int(port), log_level="error"))
    serving = asyncio.create_task(server.serve())
    while not server.started:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    async with httpx.AsyncClient(timeout=30) as http:
        green = await A2ACardResolver(http, green_url).get_agent_card()
        request = json.dumps({"participants": {"agent": url}, "config": {"num_tasks": 3}})
        client = ClientFactory(ClientConfig(httpx_client=http, streaming=True)).create(green)
        *_, (task, _) = [event async for event in client.send_message(create_text_message_object(content=request))]
    rows = []
    for part in (part for artifact in task.artifacts for part in artifact.parts):
        with contextlib.suppress(ValueError):
            rows.append(json.loads(part.root.text))
    print(json.dumps(rows))
    server.should_exit = True
    await serving


asyncio.run(main(*sys.argv[1:]))
