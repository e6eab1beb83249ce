"""A worker: it plays and grades trials with the same code as a single machine, and stores nothing."""

import asyncio
import contextlib
import os
import socket
import uuid
import zlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Worker

from green_agent.cluster.protocol import FETCH, PIECE_BYTES, PLAY, QUEUE, Delivery, Job
from green_agent.core.benchmark import Task
from green_agent.core.errors import GreenAgentError
from green_agent.core.run import Spending
from green_agent.deployment import Deployment
from green_agent.engine.agents import hosting_bundled, require_same_entrants
from green_agent.engine.catalogue import find_benchmark
from green_agent.engine.plan import stored_plan
from green_agent.engine.trials import Play, Played, playing_here
from green_agent.models import Meter, check_models
from green_agent.participants.endpoints import listening
from green_agent.participants.roster import reach

HEARTBEAT = timedelta(seconds=0.4)  # A cancel arrives as the answer to one.
IDLE_SECONDS = 30
PIECE_SECONDS = 300


@dataclass
class _Site:
    """What the trials of one run share on this worker. It is closed once none has used it for a while."""

    ready: asyncio.Future[tuple[Play, dict[str, Task]]] = field(default_factory=asyncio.Future)
    trials: int = 0
    used: bool = True


class _Player:
    def __init__(self, deployment: Deployment, keepers: asyncio.TaskGroup) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}"
        self._deployment, self._keepers = deployment, keepers
        self._sites: dict[str, _Site] = {}
        self._pieces: dict[str, bytes] = {}

    @activity.defn(name=PLAY)
    async def play(self, text: str) -> str:
        job, meter = Job.model_validate_json(text), Meter()
        beating = asyncio.create_task(_beat())
        try:
            async with self._site(job) as (play, tasks):
                played = await play(tasks[job.task_id], job.position, job.attempt, meter)
            outcome = self._packed(await asyncio.to_thread(_compressed, played))
        except GreenAgentError as error:
            outcome = {"error": str(error)}
        finally:
            beating.cancel()
        spent = Spending(tokens=meter.tokens, cost=meter.cost)
        return Delivery.model_validate({"worker": self.name, "spent": spent, **outcome}).model_dump_json()

    @activity.defn(name=FETCH)
    async def fetch(self, name: str) -> bytes:
        return self._pieces[name]

    def _packed(self, record: bytes) -> dict[str, object]:
        starts = range(PIECE_BYTES, len(record), PIECE_BYTES)
        others = {uuid.uuid4().hex: record[start : start + PIECE_BYTES] for start in starts}
        self._pieces |= others
        for name in others:
            asyncio.get_running_loop().call_later(PIECE_SECONDS, self._pieces.pop, name)
        return {"first_piece": record[:PIECE_BYTES], "other_pieces": tuple(others)}

    @contextlib.asynccontextmanager
    async def _site(self, job: Job) -> AsyncIterator[tuple[Play, dict[str, Task]]]:
        key = job.run.model_dump_json()
        if not (site := self._sites.get(key)):
            site = self._sites[key] = _Site()
            self._keepers.create_task(self._keep(key, site, job))
        site.trials, site.used = site.trials + 1, True
        try:
            yield await asyncio.shield(site.ready)
        finally:
            site.trials -= 1

    async def _keep(self, key: str, site: _Site, job: Job) -> None:
        run, deployment = job.run, replace(self._deployment, participant_hosts=job.participant_hosts)
        async with contextlib.AsyncExitStack() as stack:
            try:
                benchmark = await asyncio.to_thread(find_benchmark, run.settings.benchmark, deployment.benchmarks)
                plan = await asyncio.to_thread(stored_plan, run, benchmark)
                await check_models(plan.settings)
                urls = await stack.enter_async_context(hosting_bundled(run.agents))
                roster = await stack.enter_async_context(reach(urls, plan.settings, deployment))
                require_same_entrants(run, roster.entrants)
                play = await stack.enter_async_context(playing_here(plan, roster))
                site.ready.set_result((play, {task.id: task for task in plan.tasks}))
                while site.trials or site.used:
                    site.used = False
                    await asyncio.sleep(IDLE_SECONDS)
            except Exception as error:
                site.ready.set_exception(error)
            finally:
                del self._sites[key]


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(HEARTBEAT.total_seconds())


def _compressed(played: Played) -> bytes:
    return zlib.compress(played.model_dump_json().encode(), 1)


async def work(client: Client, deployment: Deployment, slots: int) -> None:
    """Until it is cancelled. The trials that it is playing then go to other workers."""
    async with listening(deployment) as own_url, asyncio.TaskGroup() as keepers:
        player = _Player(replace(deployment, tools_url=deployment.tools_url or own_url, serves_tools=True), keepers)
        trials = Worker(
            client,
            task_queue=QUEUE,
            activities=[player.play],
            max_concurrent_activities=slots,
            max_heartbeat_throttle_interval=HEARTBEAT,
        )
        async with trials, Worker(client, task_queue=player.name, activities=[player.fetch]):
            await asyncio.Event().wait()
