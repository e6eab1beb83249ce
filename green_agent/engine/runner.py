"""Playing all the trials of a run, many at a time, and knowing when to stop."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from green_agent.core.errors import ParticipantMisconfigured, ParticipantUnavailable, RunFailed
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.engine.plan import Plan
from green_agent.engine.store import Store
from green_agent.engine.trials import TrialPlayer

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
    run: Run
    plan: Plan
    player: TrialPlayer
    store: Store
    on_progress: Callable[[Progress], None]
    _stop_reason: str | None = field(default=None, init=False)

    async def play_all(self) -> None:
        """Once there is a reason to stop, no trial begins, but those in flight end and are stored."""
        progress = Progress(self.run.planned_trials)
        self.on_progress(progress)
        queue = (
            (task, position, attempt)
            for attempt in range(self.plan.settings.num_trials)
            for position, task in enumerate(self.plan.tasks)
        )

        async def work(delay: float) -> None:
            await asyncio.sleep(delay)
            for task, position, attempt in queue:
                self._stop(self._spent_budget())
                if self._stop_reason:
                    return None
                try:
                    played = await self.player.play(task, position, attempt)
                except ParticipantMisconfigured as error:
                    return self._stop(f"The participant cannot be used: {str(error).rstrip('.')}.")
                except ParticipantUnavailable as error:
                    return self._stop(f"The participant is gone: {error}.")
                await self.store.add_trial(self.run, played.trial, played.result)
                self._count(played.result, progress)
                if played.participant_gone and progress.done < progress.total:
                    self._stop("The participant is gone: it no longer accepts connections.")

        count = min(self.plan.settings.concurrency, progress.total)
        stagger = min(STAGGER_SECONDS, LONGEST_STAGGER / max(count, 1)) if self.plan.settings.user_llm else 0
        workers = [asyncio.create_task(work(index * stagger)) for index in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        if self._stop_reason:
            stored = f"{progress.done} of {progress.total} trials are stored in run {self.run.run_id}."
            raise RunFailed(f"{self._stop_reason} {stored}")

    def _count(self, result: Result, progress: Progress) -> None:
        progress.done += 1
        progress.passed += result.outcome == "passed"
        progress.unscored += result.outcome == "unscored"
        self.on_progress(progress)
        if result.fault and progress.unscored > MOST_UNSCORED * progress.total:
            cause = result.fault.message.rstrip(".")
            self._stop(f"Over a tenth of the trials could not be scored. The latest cause: {cause}.")

    def _spent_budget(self) -> str | None:
        settings, meter = self.plan.settings, self.player.meter
        if settings.token_budget and meter.tokens >= settings.token_budget:
            return f"The token budget of {settings.token_budget:,} is spent."
        if settings.cost_budget and meter.cost >= settings.cost_budget:
            return f"The cost budget of ${settings.cost_budget:g} is spent."
        return None

    def _stop(self, reason: str | None) -> None:
        self._stop_reason = self._stop_reason or reason
