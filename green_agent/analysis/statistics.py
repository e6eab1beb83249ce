"""Estimators. Trials are reduced within a task first, and then across tasks."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import fmean

Z = 1.96


def pass_hat_k(passes: int, trials: int, k: int) -> float:
    """The chance that k attempts all pass."""
    return comb(passes, k) / comb(trials, k)


def pass_at_k(passes: int, trials: int, k: int) -> float:
    """The chance that at least one of k attempts passes."""
    return 1 - pass_hat_k(trials - passes, trials, k)


def interval(scores: Sequence[float]) -> tuple[float, float]:
    """The 95% Agresti-Coull interval of the mean of independent scores in [0, 1].

    Scores between 0 and 1 vary less than coin flips, so they count as more tasks than they are.
    """
    tasks, mean = len(scores), fmean(scores)
    spread = sum((score - mean) ** 2 for score in scores)
    effective = tasks * (tasks * mean * (1 - mean) + 0.5) / (spread + 0.5)
    size = effective + Z**2
    centre = (mean * effective + Z**2 / 2) / size
    margin = Z * sqrt(centre * (1 - centre) / size)
    return max(0.0, centre - margin), min(1.0, centre + margin)
