"""What is left to do in a run. The store alone says so: there is no other record of progress."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from green_agent.core.result import Outcome
from green_agent.core.run import Run
from green_agent.engine.store import Key, Store


@dataclass(frozen=True)
class Backlog:
    """Every trial that is named nowhere here is still to be played."""

    stored: Mapping[Key, Outcome] = field(default_factory=dict)
    to_grade: Mapping[Key, str] = field(default_factory=dict)
    """Trials that need no participant, each with the run that holds its record."""
    to_replay: Set[Key] = frozenset()

    @property
    def settled(self) -> list[Outcome]:
        return [o for key, o in self.stored.items() if key not in self.to_grade and key not in self.to_replay]

    def needs_play(self, key: Key) -> bool:
        return key in self.to_replay or (key not in self.stored and key not in self.to_grade)


async def read_backlog(store: Store, run: Run, *, retry_faults: bool) -> Backlog:
    stored = await store.outcomes(run.run_id)
    to_grade, to_replay = {}, set()
    for key, outcome in stored.items():
        if outcome == "unscored":
            result, trial = await store.record(run.run_id, *key)
            if result.grade and not trial.fault:
                to_grade[key] = run.run_id
            else:
                to_replay.add(key)
        elif outcome == "participant_fault" and retry_faults:
            to_replay.add(key)
    if run.regraded_from and len(stored) < run.planned_trials:
        source = await store.run(run.regraded_from)
        to_grade |= {key: source.run_id for key in await store.outcomes(source.run_id) if key not in stored}
    return Backlog(stored, to_grade, to_replay)
