"""Handing trials to workers. Each is one activity, which Temporal gives to another worker if the first dies."""

import asyncio
import contextlib
import uuid
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import ActivityFailureError, Client
from temporalio.common import RetryPolicy
from temporalio.exceptions import TimeoutType
from temporalio.service import RPCError

from green_agent.cluster.protocol import FETCH, PLAY, QUEUE, Delivery, Job
from green_agent.core.benchmark import Task
from green_agent.core.errors import BadRequest, RunFailed, one_line
from green_agent.core.run import Run
from green_agent.engine.trials import Play, Played
from green_agent.models import Meter

SILENCE_MEANS_DEATH = timedelta(seconds=10)
LONGEST_TRIAL = timedelta(days=7)
MOST_DEATHS = 5
LONGEST_QUEUED = timedelta(seconds=20)
"""Then a trial is queued anew, so that those of a coordinator that has died are not played for nobody."""


async def playing_elsewhere(client: Client, run: Run, hosts: tuple[str, ...], warn: Callable[[str], None]) -> Play:
    if run.agents.keys() != run.participants.keys():
        raise BadRequest(
            "Temporal would keep the secret in the participant's URL. "
            "Give the workers GREEN_AGENT_PARTICIPANT_TOKENS instead."
        )
    queue = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=QUEUE),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    try:
        if not (await client.workflow_service.describe_task_queue(queue)).pollers:
            warn("No worker has joined yet. The run waits for `green-agent worker --temporal ADDRESS`.")
    except RPCError as error:
        raise BadRequest(f"Temporal refuses: {one_line(error)}") from None
    return _Dispatcher(client, run, hosts).play


@dataclass(frozen=True)
class _Dispatcher:
    client: Client
    run: Run
    hosts: tuple[str, ...]

    async def play(self, task: Task, position: int, attempt: int, meter: Meter) -> Played:
        job = Job(run=self.run, participant_hosts=self.hosts, task_id=task.id, position=position, attempt=attempt)
        try:
            for _ in range(MOST_DEATHS):
                delivery = await self._have_played(job)
                meter.tokens += delivery.spent.tokens
                meter.cost += delivery.spent.cost
                if delivery.error:
                    raise RunFailed(f"Worker {delivery.worker}: {delivery.error}")
                with contextlib.suppress(ActivityFailureError):  # It died before it had handed over everything.
                    pieces = [delivery.first_piece, *[await self._fetch(delivery, n) for n in delivery.other_pieces]]
                    return await asyncio.to_thread(_unpacked, pieces)
        except RPCError as error:
            raise RunFailed(f"Lost Temporal: {one_line(error)}") from None
        except ActivityFailureError as error:
            raise RunFailed(f"No worker could finish task {task.id}: {one_line(error.cause)}") from None
        raise RunFailed(f"No worker could deliver the record of task {task.id}.")

    async def _have_played(self, job: Job) -> Delivery:
        while True:
            try:
                return await self._queue(job)
            except ActivityFailureError as error:
                if getattr(error.cause, "type", None) != TimeoutType.SCHEDULE_TO_START:
                    raise

    async def _queue(self, job: Job) -> Delivery:
        starting = asyncio.create_task(
            self.client.start_activity(
                PLAY,
                job.model_dump_json(),
                id=f"{job.run.run_id}/{uuid.uuid4().hex}",
                task_queue=QUEUE,
                schedule_to_start_timeout=LONGEST_QUEUED,
                start_to_close_timeout=LONGEST_TRIAL,
                heartbeat_timeout=SILENCE_MEANS_DEATH,
                retry_policy=RetryPolicy(maximum_attempts=MOST_DEATHS),
            )
        )
        try:
            return Delivery.model_validate_json(await (await asyncio.shield(starting)).result())
        except asyncio.CancelledError:
            with contextlib.suppress(RPCError, TimeoutError):
                async with asyncio.timeout(2):
                    await (await starting).cancel()
            raise

    async def _fetch(self, delivery: Delivery, name: str) -> bytes:
        piece: bytes = await self.client.execute_activity(
            FETCH, name, id=name, task_queue=delivery.worker, schedule_to_close_timeout=3 * SILENCE_MEANS_DEATH
        )
        return piece


def _unpacked(pieces: list[bytes]) -> Played:
    return Played.model_validate_json(zlib.decompress(b"".join(pieces)))
