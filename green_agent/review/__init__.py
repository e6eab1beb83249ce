"""Adversarial review: looking for passes that should not have been. It only ever adds to the run's ledger."""

import asyncio
from collections import Counter
from collections.abc import Collection
from typing import Any

from green_agent.analysis.disputes import Entry, read_disputes
from green_agent.core.changes import spelling
from green_agent.core.errors import BadRequest, RunFailed
from green_agent.core.judge import Judge
from green_agent.core.settings import read_settings
from green_agent.engine.plan import stored_plan
from green_agent.engine.store import Store
from green_agent.environment import load_dotenv
from green_agent.grading.exhibits import show_trial
from green_agent.models import LanguageModel, Meter, check_model
from green_agent.review.hearing import Hearing


async def review_run(
    run_id: str,
    critic_llm: str | None = None,
    defender_llm: str | None = None,
    *,
    critics: int = 3,
    rounds: int = 2,
    task_ids: Collection[str] = (),
    token_budget: int | None = None,
) -> dict[str, Any]:
    """As `green-agent review` does. The disputes are those of all the run's reviews."""
    load_dotenv()
    async with Store.open() as store, store.reopen(run_id) as run:
        if not (critic_llm := critic_llm or next(iter(run.settings.judges), None)):
            raise BadRequest("This run has no judge to review it. Name a model with --critic-llm.")
        names = [
            str(read_settings({"judge_llm": name})[0].judge_llm) for name in (critic_llm, defender_llm or critic_llm)
        ]
        for name in names:
            await check_model(name)
        plan = await asyncio.to_thread(stored_plan, run)
        tasks, outcomes, meter = {task.id: task for task in plan.tasks}, await store.outcomes(run_id), Meter()
        if unknown := set(task_ids) - tasks.keys():
            raise BadRequest(f"Run {run_id} has no task {min(unknown)}.")
        passes = [key for key, outcome in outcomes.items() if outcome == "passed" and key[0] in (task_ids or tasks)]
        number = 1 + max(
            (int(Entry.model_validate_json(e).entry_id.split("/")[0]) for e in await store.ledger(run_id)), default=0
        )
        waiting, events, heard = iter(passes), Counter[str](), set()

        async def record(entry: Entry) -> None:
            await store.append_to_ledger(run_id, {entry.entry_id: entry.model_dump_json()})
            events[entry.event] += 1
            heard.add((entry.task_id, entry.attempt))

        async def work() -> None:
            while meter.tokens < (token_budget or float("inf")) and (key := next(waiting, None)):
                trial = await store.trial(run_id, *key)
                changes = {
                    "/".join(at): spelling(new) for at, new in plan.benchmark.changes(tasks[key[0]], trial).items()
                }
                critic, defender = (Judge(name, LanguageModel(name, meter=meter)) for name in names)
                exhibits = {"transcript": show_trial(trial), "changed_state": changes}
                await Hearing(number, *key, exhibits, critic, defender, record).hear(critics, rounds)

        for outcome in await asyncio.gather(*(work() for _ in range(run.settings.concurrency)), return_exceptions=True):
            if outcome:
                raise outcome
        if events and set(events) == {"model failed"}:
            cause = Entry.model_validate_json((await store.ledger(run_id))[-1]).text
            raise RunFailed(f"No critic gave a usable answer. The latest cause: {cause}")
        return {
            "run_id": run_id,
            "passes": len(passes),
            "reviewed": len(heard),
            "model_failures": events["model failed"],
            "disputes": [dispute.model_dump(mode="json") for dispute in read_disputes(await store.ledger(run_id))],
            "usage": meter.usage.model_dump(),
        }
