"""Tasks from a seed. A task depends on the seed and its own number alone, however many are asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from benchmarks.travel.stories import existing_bookings, new_bookings
from benchmarks.travel.stories.setting import Setting
from benchmarks.travel.stories.story import Story, Unsuitable
from green_agent import Task

FAMILIES: dict[str, Callable[[Setting, int, bool], Story]] = {
    "cheapest-fare": new_bookings.cheapest_fare,
    "refund": existing_bookings.refund,
    "connection": new_bookings.connection,
    "change": existing_bookings.change,
    "group": new_bookings.group,
    "pushback": existing_bookings.pushback,
    "split-payment": new_bookings.split_payment,
    "sold-out": new_bookings.sold_out,
    "outage": new_bookings.outage,
    "change-of-mind": new_bookings.change_of_mind,
}
LEVELS = ("easy", "medium", "hard")
_KINDS = [{"family": family, "level": level} for level in LEVELS for family in FAMILIES]
TASKS_A_ROUND = len(_KINDS)


@dataclass(frozen=True, kw_only=True)
class TravelTask(Task):
    seed: int
    number: int
    """Counts within the task's family and level."""


def list_tasks(seed: int, count: int) -> list[TravelTask]:
    tasks = []
    for index in range(count):
        rounds, kind = divmod(index, TASKS_A_ROUND)
        tags = _KINDS[kind]
        tasks.append(
            TravelTask(id=f"{tags['family']}-{tags['level']}-{rounds + 1}", tags=tags, seed=seed, number=rounds)
        )
    return tasks


def story_of(task: TravelTask) -> Story:
    return _generate(task.seed, task.tags["family"], task.tags["level"], task.number)


@lru_cache(maxsize=1024)
def _generate(seed: int, family: str, level: str, number: int) -> Story:
    # Of each two tasks of a kind, one must be refused. Which one cannot be told without the seed.
    refuse = Random(f"{seed}/{family}/{level}/pair {number // 2}").randrange(2) == number % 2
    rng = Random(f"{seed}/{family}/{level}/{number}")
    while True:
        try:
            return FAMILIES[family](Setting(rng), LEVELS.index(level), refuse)
        except Unsuitable:
            continue
