"""An assessment as an A2A task: admitted, played, and ended in one of four ways."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass

from a2a.helpers import get_data_parts, get_text_parts, new_task
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, TaskState

from green_agent.analysis.row import Row
from green_agent.analysis.summary import summarise
from green_agent.assessment import Listener, assess_urls
from green_agent.core.errors import BadRequest, RunFailed
from green_agent.core.run import Run
from green_agent.core.settings import read_settings
from green_agent.deployment import Deployment
from green_agent.engine.catalogue import find_benchmark
from green_agent.engine.plan import with_defaults
from green_agent.server.battles import BattleLog
from green_agent.server.callbacks import Courier
from green_agent.server.logs import current_run
from green_agent.server.policy import Policy
from green_agent.server.reporter import Reporter
from green_agent.server.request import BattleNotice, Kickoff, read_kickoff
from green_agent.server.tasks import way_to_resume

logger = logging.getLogger(__name__)

UNWINDING_SECONDS = 0.5


@dataclass(frozen=True)
class _Assessment:
    work: asyncio.Task[None]
    reporter: Reporter

    async def cancel(self) -> None:
        """Waits for the run to stop, so that the caller's next kickoff finds its place free."""
        self.work.cancel()
        await asyncio.wait([self.work], timeout=UNWINDING_SECONDS)
        run_id = self.reporter.run_id
        with contextlib.suppress(RuntimeError):  # The task has ended meanwhile.
            await self.reporter.end(TaskState.TASK_STATE_CANCELED, run_id and f"Cancelled. {way_to_resume(run_id)}")


class AssessmentExecutor(AgentExecutor):
    def __init__(self, deployment: Deployment, policy: Policy, courier: Courier) -> None:
        self._deployment = deployment
        self._policy = policy
        self._courier = courier
        self._assessments: dict[str, _Assessment] = {}
        self.runs = 0

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        if context.current_task:  # A further message to a task starts nothing: each task is one assessment.
            return
        task_id, context_id = str(context.task_id), str(context.context_id)
        # Without the request in its history, since a participant's URL may hold a secret.
        await event_queue.enqueue_event(new_task(task_id, context_id, TaskState.TASK_STATE_SUBMITTED))
        reporter = Reporter(TaskUpdater(event_queue, task_id, context_id))
        work = asyncio.create_task(self._answer(context.message or Message(), reporter))
        self._assessments[task_id] = _Assessment(work, reporter)
        try:
            await asyncio.gather(work, return_exceptions=True)
        finally:
            del self._assessments[task_id]

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        if assessment := self._assessments.get(str(context.task_id)):
            await assessment.cancel()

    async def end_battles(self) -> None:
        await asyncio.gather(*(each.cancel() for each in self._assessments.values() if each.reporter.battle_log))

    async def _answer(self, message: Message, reporter: Reporter) -> None:
        kickoff = None
        try:
            kickoff = read_kickoff([*get_text_parts(message.parts), *map(json.dumps, get_data_parts(message.parts))])
            if isinstance(kickoff, BattleNotice):
                return await reporter.end(TaskState.TASK_STATE_COMPLETED, "Noted.")
            with self._place():
                async with reporter.working():
                    row = await self._assess(kickoff, reporter)
            summary = summarise(row)
            logger.info("%s. %s", summary[0], summary[-1])
            await reporter.complete(row)
        except BadRequest as error:
            logger.warning("Rejected: %s", error)
            if reporter.battle_log:
                reporter.battle_log.event(str(error))
            # The first generation reads no state, only this word.
            prefix = "Error: " if isinstance(kickoff, Kickoff) and kickoff.battle else ""
            await reporter.end(TaskState.TASK_STATE_REJECTED, f"{prefix}{error}")
        except RunFailed as error:
            logger.error("Failed: %s", error)
            await reporter.fail(str(error))
        except Exception:
            logger.exception("The assessment crashed")
            await reporter.fail("The green agent failed. Its log has the cause.")

    @contextlib.contextmanager
    def _place(self) -> Iterator[None]:
        if self.runs >= (most := self._policy.runs_at_once):
            raise BadRequest(f"This server is busy: it runs {most} at a time. Send the request again later.")
        self.runs += 1
        try:
            yield
        finally:
            self.runs -= 1

    async def _assess(self, kickoff: Kickoff, reporter: Reporter) -> Row:
        policy = self._policy
        if kickoff.battle:
            if not policy.battles:
                raise BadRequest("This server takes no battles. Start it with --first-generation.")
            reporter.battle_log = BattleLog(kickoff.battle, self._courier)
        settings, _ = read_settings(kickoff.config)
        benchmark = await asyncio.to_thread(find_benchmark, settings.benchmark, self._deployment.benchmarks)
        policy.check_models(with_defaults(benchmark, settings))

        def begin(run: Run) -> None:
            policy.check_trials(run.planned_trials)
            current_run.set(run.run_id)
            logger.info("Began %d trials of %s", run.planned_trials, benchmark.name)
            reporter.note_run(run.run_id)

        reporter.warnings += kickoff.warnings
        listener = Listener(reporter.note_progress, reporter.warnings.append, begin)
        config, urls = policy.budgeted(kickoff.config, settings), kickoff.participants(benchmark.roles)
        return await assess_urls(config, urls, listener, self._deployment)
