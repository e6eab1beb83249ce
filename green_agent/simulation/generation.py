"""Tasks from a seed. A task depends on the seed and its own id alone, however many are asked for."""

import itertools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Generic, TypeVar

from green_agent.core.benchmark import Task
from green_agent.core.settings import Settings

StoryT = TypeVar("StoryT")

LEVELS = ("easy", "medium", "hard")
EASY, MEDIUM, HARD = range(len(LEVELS))
MOST_DRAWS = 10_000


class Unsuitable(Exception):
    """These random draws make no good task."""


def require(condition: object) -> None:
    """Draw the task again unless this holds."""
    if not condition:
        raise Unsuitable


@dataclass(frozen=True, kw_only=True)
class GeneratedTask(Task):
    seed: int
    number: int
    """Counts within the task's family and level."""


class Draw:
    """What a family makes one story from."""

    def __init__(self, seed: int, family: str, level: str, number: int) -> None:
        self._kind, self._number = f"{seed}/{family}/{level}", number
        self.rng = Random(f"{self._kind}/{number}")
        self.level = LEVELS.index(level)

    def one_in(self, count: int) -> bool:
        """True for exactly one of each `count` tasks of a family and level. Which one, only the seed tells."""
        group, place = divmod(self._number, count)
        return Random(f"{self._kind}/pair {group}").randrange(count) == place


class Families(Generic[StoryT]):
    """Makers of stories, by name. A round has one task of each family at each level, such as `refund-hard-3`."""

    def __init__(self, makers: Mapping[str, Callable[[Draw], StoryT]], rounds: int) -> None:
        self._makers, self._rounds = makers, rounds
        self._kinds = [{"family": family, "level": level} for level in LEVELS for family in makers]
        self._generated = lru_cache(maxsize=1024)(self._generate)

    def tasks(self, settings: Settings) -> list[GeneratedTask]:
        """The default rounds, and as many more tasks as the settings count or name."""
        named = (re.fullmatch(r".*-(\d{1,4})", task_id) for task_id in settings.task_ids or ())
        rounds = max([self._rounds, *(int(match[1]) for match in named if match)])
        count = max(rounds * len(self._kinds), settings.num_tasks or 0, settings.num_instances or 0)
        return self.first(settings.seed, count)

    def first(self, seed: int, count: int) -> list[GeneratedTask]:
        tasks = (
            GeneratedTask(id=f"{tags['family']}-{tags['level']}-{number + 1}", tags=tags, seed=seed, number=number)
            for number in itertools.count()
            for tags in self._kinds
        )
        return list(itertools.islice(tasks, count))

    def story(self, task: GeneratedTask) -> StoryT:
        """Made on first use. Trials share it, so it must not be changed."""
        return self._generated(task.seed, task.tags["family"], task.tags["level"], task.number)

    def _generate(self, seed: int, family: str, level: str, number: int) -> StoryT:
        draw = Draw(seed, family, level, number)
        for _ in range(MOST_DRAWS):
            try:
                return self._makers[family](draw)
            except Unsuitable:
                continue
        raise AssertionError(f"{MOST_DRAWS:,} draws made no {level} task of the family {family}.")
