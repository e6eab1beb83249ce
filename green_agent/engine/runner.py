"""Working through a run's trials, many at a time, and knowing when to stop."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from green_agent.core.benchmark import Task
from green_agent.core.errors import GreenAgentError, RunFailed
from green_agent.core.result import Result
from green_agent.core.run import Run, Spending
from green_agent.engine.backlog import Backlog
from green_agent.engine.grading import Grader
from green_agent.engine.plan import Plan
from green_agent.engine.store import Store
from green_agent.engine.trials import Play, Played
from green_agent.models import Meter

logger = logging.getLogger(__name__)

MOST_UNSCORED = 0.1
# A model call takes some milliseconds of CPU. Trials that begin together stay in lockstep, and at every
# model call each then waits for all the others. Begun this far apart, they pay that only once.
STAGGER_SECONDS = 0.01
LONGEST_STAGGER = 0.5


@dataclass
class Progress:
    total: int
    done: int = 0
    passed: int = 0
    unscored: int = 0


@dataclass
class Runner:
    """Its caller holds the run's claim. Without `play`, only stored trials are graded."""

    run: Run
    plan: Plan
    backlog: Backlog
    store: Store
    play: Play | None
    on_progress: Callable[[Progress], None]

    def __post_init__(self) -> None:
        settled = self.backlog.settled
        self._progress = Progress(self.run.planned_trials, len(settled), settled.count("passed"))
        self._meter = Meter(tokens=self.run.spent.tokens, cost=self.run.spent.cost)
        self._grader = Grader(self.plan.benchmark, self.plan.settings)
        self._reserve = self.store.reserve(self.run.run_id)
        self._faults_retried = self.run.faults_retried
        self._began = time.perf_counter() - self.run.seconds
        self._stop_reason: str | None = None

    async def finish(self) -> Run:
        """However the run ends, the store says how."""
        ending: dict[str, Any] = {"status": "cancelled"}
        try:
            await self.store.save_run(self._run_now(status="running"))
            await asyncio.to_thread(self._reserve.fill)
            await self._work_through()
            ending = {"status": "completed"}
        except Exception as error:
            ending = {"status": "failed", "error": str(error) if isinstance(error, GreenAgentError) else repr(error)}
            raise
        finally:
            self._reserve.free()
            run = self._run_now(**ending)
            try:
                await self.store.save_run(run)
            except RunFailed:
                if run.status == "completed":  # Otherwise the error that is on its way says more.
                    raise
        return run

    async def _work_through(self) -> None:
        """Once there is a reason to stop, no trial begins, but those in flight end and are stored."""
        progress, queue = self._progress, self._queue()
        self.on_progress(progress)

        async def work(delay: float) -> None:
            await asyncio.sleep(delay)
            for task, position, attempt in queue:
                self._stop(self._spent_budget())
                if self._stop_reason:
                    return None
                try:
                    await self._settle(task, position, attempt)
                except GreenAgentError as error:
                    return self._stop(str(error))

        count = min(self.plan.settings.concurrency, progress.total - progress.done)
        stagger = min(STAGGER_SECONDS, LONGEST_STAGGER / max(count, 1)) if self.plan.settings.user_llm else 0
        workers = [asyncio.create_task(work(index * stagger)) for index in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                if not worker.cancelling():  # A second cancel would cut its clean-up short.
                    worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        if progress.done < progress.total or self._too_many_unscored:
            reason = (self._stop_reason or "Some trials were never played").rstrip(".")
            raise RunFailed(
                f"{reason}. {progress.done} of {progress.total} trials are stored; "
                f"`green-agent resume {self.run.run_id}` goes on from there."
            )

    def _queue(self) -> Iterator[tuple[Task, int, int]]:
        for attempt in range(self.plan.settings.num_trials):
            for position, task in enumerate(self.plan.tasks):
                key = task.id, attempt
                if key in self.backlog.to_grade or (self.play and self.backlog.needs_play(key)):
                    yield task, position, attempt

    async def _settle(self, task: Task, position: int, attempt: int) -> None:
        key = task.id, attempt
        if self.play and self.backlog.needs_play(key):
            played = await self.play(task, position, attempt, self._meter)
            self._faults_retried += self.backlog.stored.get(key) == "participant_fault"
        else:
            earlier, trial = await self.store.record(self.backlog.to_grade[key], *key)
            earlier = earlier.model_copy(update={"position": position})
            played = Played(trial=trial, result=await self._grader.again(task, trial, earlier, self._meter))
        try:
            await self.store.add_trial(self._run_now(), played.trial, played.result)
        except RunFailed as error:  # The disk is full, most likely. The reserve is for the trials in flight.
            self._stop(str(error))
            self._reserve.free()
            await self.store.add_trial(self._run_now(), played.trial, played.result)
        self._count(played.result)
        if played.participant_gone:
            self._stop("The participant is gone.")

    def _count(self, result: Result) -> None:
        self._progress.done += 1
        self._progress.passed += result.outcome == "passed"
        self._progress.unscored += result.outcome == "unscored"
        self.on_progress(self._progress)
        cause = result.fault and result.fault.message
        logger.info(
            "Trial %s", result.outcome, extra={"task_id": result.task_id, "attempt": result.attempt, "fault": cause}
        )
        if self._too_many_unscored:
            self._stop(f"Over a tenth of the trials could not be scored. The latest cause: {cause}")

    def _run_now(self, **changes: Any) -> Run:
        tally = {
            "seconds": time.perf_counter() - self._began,
            "spent": Spending(tokens=self._meter.tokens, cost=self._meter.cost),
            "faults_retried": self._faults_retried,
        }
        return self.run.model_copy(update={"error": None, **tally, **changes})

    @property
    def _too_many_unscored(self) -> bool:
        return self._progress.unscored > MOST_UNSCORED * self._progress.total

    def _spent_budget(self) -> str | None:
        settings = self.plan.settings
        if settings.token_budget and self._meter.tokens >= settings.token_budget:
            return f"The token budget of {settings.token_budget:,} is spent; --token-budget raises it."
        if settings.cost_budget and self._meter.cost >= settings.cost_budget:
            return f"The cost budget of ${settings.cost_budget:g} is spent; --cost-budget raises it."
        return None

    def _stop(self, reason: str | None) -> None:
        self._stop_reason = self._stop_reason or reason
