"""An assessment as an A2A task: progress while it runs, then one artifact."""

import asyncio
import dataclasses
import json
import logging
import time

from a2a.helpers import get_data_parts, get_text_parts, new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, TaskState

from green_agent.analysis.row import Row
from green_agent.analysis.summary import summarise
from green_agent.assessment import Listener, assess_urls
from green_agent.core.errors import BadRequest, RunFailed
from green_agent.deployment import Deployment
from green_agent.engine.runner import Progress
from green_agent.server.request import read_kickoff

logger = logging.getLogger(__name__)

UPDATE_SECONDS = 0.5
HEARTBEAT_SECONDS = 3  # Some of the platform's clients give up after 5 s of silence.


class Reporter:
    """Tells the caller how a run is going, however fast or slow its trials end."""

    def __init__(self, updater: TaskUpdater) -> None:
        self._updater = updater
        self._progress: Progress | None = None
        self.warnings: list[str] = []
        self.listener = Listener(self._note, self.warnings.append)

    def _note(self, progress: Progress) -> None:
        self._progress = progress

    async def report(self) -> None:
        await self._updater.start_work(_words(self._updater, "Checking the request and the participants."))
        sent_at, sent_done, sent_percent = time.monotonic(), None, None
        while True:
            await asyncio.sleep(UPDATE_SECONDS)
            progress = self._progress
            done = progress and progress.done
            if done == sent_done and time.monotonic() - sent_at < HEARTBEAT_SECONDS:
                continue
            percent = progress and 100 * progress.done // max(progress.total, 1)
            # Words stay in the task's history for good, so there are at most a hundred of them.
            words = None
            if progress and percent != sent_percent:
                text = f"{progress.done} of {progress.total} trials done, {progress.passed} passed."
                words = _words(self._updater, text)
            metadata = {"progress": dataclasses.asdict(progress)} if progress else None
            await self._updater.update_status(TaskState.TASK_STATE_WORKING, words, metadata=metadata)
            sent_at, sent_done, sent_percent = time.monotonic(), done, percent


class AssessmentExecutor(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        if context.current_task:  # A further message to a task starts nothing: each task is one assessment.
            return
        updater = _updater(context, event_queue)
        # Without the request in its history, since a participant's URL may hold a secret.
        await event_queue.enqueue_event(new_task(updater.task_id, updater.context_id, TaskState.TASK_STATE_SUBMITTED))
        reporter = Reporter(updater)
        try:
            row = await _assess(context.message or Message(), reporter)
        except BadRequest as error:
            logger.warning("Rejected: %s", error)
            await updater.reject(_words(updater, str(error)))
        except RunFailed as error:
            logger.error("Failed: %s", error)
            await updater.failed(_words(updater, str(error)))
        except Exception:
            logger.exception("The assessment crashed")
            await updater.failed(_words(updater, "The green agent failed. Its log has the cause."))
        else:
            summary = summarise(row)
            logger.info("%s. %s", summary[0], summary[-1])
            prose = "\n".join([*summary, *(f"Warning: {warning}" for warning in reporter.warnings)])
            # As text, because a data part would turn the row's integers into floats.
            parts = [new_text_part(prose), new_text_part(json.dumps(row), media_type="application/json")]
            await updater.add_artifact(parts, name="Result", metadata={"warnings": reporter.warnings})
            await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """The SDK then cancels `execute`, and with it the trials in flight."""
        await _updater(context, event_queue).cancel()


async def _assess(message: Message, reporter: Reporter) -> Row:
    kickoff = read_kickoff([*get_text_parts(message.parts), *map(json.dumps, get_data_parts(message.parts))])
    reporting = asyncio.create_task(reporter.report())
    try:
        return await assess_urls(kickoff.config or {}, kickoff.participants, reporter.listener, Deployment())
    finally:
        reporting.cancel()
        await asyncio.wait([reporting])


def _updater(context: RequestContext, event_queue: EventQueue) -> TaskUpdater:
    return TaskUpdater(event_queue, str(context.task_id), str(context.context_id))


def _words(updater: TaskUpdater, text: str) -> Message:
    return updater.new_agent_message([new_text_part(text)])
