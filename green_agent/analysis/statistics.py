"""Estimators. Trials are reduced within a task first, and then across tasks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, sqrt
from statistics import fmean

Z = 1.96
MOST_TASKS = 10**7


def pass_hat_k(passes: int, trials: int, k: int) -> float:
    """The chance that k attempts all pass."""
    return comb(passes, k) / comb(trials, k)


def pass_at_k(passes: int, trials: int, k: int) -> float:
    """The chance that at least one of k attempts passes."""
    return 1 - pass_hat_k(trials - passes, trials, k)


@dataclass(frozen=True)
class Sample:
    """What an interval needs to know about the tasks' scores."""

    mean: float
    size: float
    """How many independent tasks the scores are worth."""
    spread: float
    """The sum of squared deviations."""

    @classmethod
    def of(cls, scores: Mapping[str, float], stories: Mapping[str, str | None]) -> "Sample":
        """The variants of one story are one observation, which weighs as much as it does in the mean."""
        variants: defaultdict[str, list[float]] = defaultdict(list)
        for task_id, score in scores.items():
            variants[stories.get(task_id) or task_id].append(score)
        mean = fmean(scores.values())
        weight = len(scores) / sum(len(story) ** 2 for story in variants.values())  # Gives Kish's effective size.
        spread = sum((weight * (sum(story) - len(story) * mean)) ** 2 for story in variants.values())
        return cls(mean, weight * len(scores), spread)

    def interval(self) -> tuple[float, float]:
        """The 95% Agresti-Coull interval of a mean of scores in [0, 1].

        Scores between 0 and 1 vary less than coin flips, so they count as more tasks than they are.
        """
        effective = self.size * (self.size * self.mean * (1 - self.mean) + 0.5) / (self.spread + 0.5)
        size = effective + Z**2
        centre = (self.mean * effective + Z**2 / 2) / size
        margin = Z * sqrt(centre * (1 - centre) / size)
        return max(0.0, centre - margin), min(1.0, centre + margin)

    def paired_interval(self) -> tuple[float, float]:
        """The 95% interval of a mean of differences in [-1, 1], with one imaginary win and one imaginary loss."""
        size = self.size + 2
        centre = self.size * self.mean / size
        squares = self.spread + self.size * self.mean**2 + 2
        margin = Z * sqrt((squares / size - centre**2) / size)
        return max(-1.0, centre - margin), min(1.0, centre + margin)

    def tasks_to_resolve(self, tasks: int) -> int | None:
        """How many tasks with differences like these `tasks` would keep zero out of the paired interval."""

        def resolves(count: int) -> bool:
            low, high = Sample(self.mean, self.size * count / tasks, self.spread * count / tasks).paired_interval()
            return low > 0 or high < 0

        needed = bisect_left(range(MOST_TASKS), True, lo=tasks, key=resolves)
        return needed if needed < MOST_TASKS else None


def interval(scores: Sequence[float]) -> tuple[float, float]:
    return Sample.of({str(index): score for index, score in enumerate(scores)}, {}).interval()
