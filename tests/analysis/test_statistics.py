"""Check values, and a seeded simulation of how often the intervals hold the truth."""

import itertools
import random
from statistics import fmean

import pytest

from green_agent.analysis.statistics import Sample

REPEATS = 400
RATES = 0.01, 0.05, 0.3, 0.5, 0.8, 0.95, 0.99
SUITES = (10, 1), (20, 4), (50, 1), (50, 4)
"""Tasks, and trials of each."""
LIKENESSES = 0.5, 10
"""How alike the tasks are: at 0.5 most always pass or always fail."""


def sample(*scores, stories=None):
    return Sample.of({str(task): score for task, score in enumerate(scores)}, stories or {})


def chance(dice, rate, likeness):
    return dice.betavariate(rate * likeness, (1 - rate) * likeness)


def reward(dice, chance, trials):
    return sum(dice.random() < chance for _ in range(trials)) / trials


def coverage(truth, intervals):
    return fmean(low <= truth <= high for low, high in intervals)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([0] * 10, (0, 0.3209)), ([1] * 50, (0.9148, 1)), ([1, 1, 1, 0.75, 0.75, 0.5, 0.25, 0, 0, 0], (0.2859, 0.7532))],
)
def test_the_interval(scores, expected):
    assert sample(*scores).interval() == pytest.approx(expected, abs=1e-4)


def test_the_paired_interval():
    differences = sample(1, 1, 0.5, 0.25, -0.25, 0, 0, 0, 0, 0)
    assert (differences.mean, *differences.paired_interval()) == pytest.approx((0.25, -0.1123, 0.5290), abs=1e-4)


def test_the_tasks_that_would_resolve_a_difference_just_do():
    differences = [1, 1, -1, 0, 0, 0, 0, 0, 0, 0]
    tens = -(-sample(*differences).tasks_to_resolve(10) // 10)
    assert sample(*differences * (tens - 1)).paired_interval()[0] < 0 < sample(*differences * tens).paired_interval()[0]
    assert sample(1, -1, 0).tasks_to_resolve(3) is None


def test_a_story_with_many_variants_counts_once_and_keeps_its_weight():
    twins = sample(1, 1, 0, 0, 1, 0, stories=dict(zip("012345", "aabbcc", strict=True)))
    assert twins.interval() == pytest.approx(sample(1, 0, 0.5).interval())
    low, high = sample(*[1] * 80, *[0] * 20, stories={str(task): "one" for task in range(80)}).interval()
    assert low < 0.3 < 0.8 < high


def test_the_interval_covers_the_true_rate():
    dice, covered = random.Random(1), {}
    for rate, (tasks, trials), likeness in itertools.product(RATES, SUITES, LIKENESSES):
        runs = ([reward(dice, chance(dice, rate, likeness), trials) for _ in range(tasks)] for _ in range(REPEATS))
        covered[rate, tasks, trials, likeness] = coverage(rate, (sample(*run).interval() for run in runs))
    assert min(covered.values()) > 0.91, covered
    assert 0.94 < fmean(share for (rate, *_), share in covered.items() if 0.2 < rate < 0.9) < 0.97
    assert fmean(share for (rate, *_), share in covered.items() if not 0.2 < rate < 0.9) > 0.95


@pytest.mark.parametrize("rate", [0.03, 0.5, 0.97])
def test_the_interval_covers_with_unequal_stories_and_trials(rate):
    dice = random.Random(2)
    stories = {f"{story}.{variant}": str(story) for story in range(20) for variant in range(1 + story % 4 * 3)}

    def interval():
        chances = [chance(dice, rate, 1) for _ in range(20)]
        rewards = {task: reward(dice, chances[int(story)], dice.randint(1, 4)) for task, story in stories.items()}
        return Sample.of(rewards, stories).interval()

    assert coverage(rate, (interval() for _ in range(REPEATS))) > 0.92


def test_the_paired_interval_covers_the_true_difference():
    dice, covered = random.Random(3), {}

    def difference(rate, gain, trials):
        """B closes the share `gain` of A's gap on every task."""
        first = chance(dice, rate, 1)
        return reward(dice, first + gain * (1 - first), trials) - reward(dice, first, trials)

    for rate, gain, (tasks, trials) in itertools.product((0.02, 0.5, 0.98), (0, 0.2, 0.9), SUITES):
        runs = ([difference(rate, gain, trials) for _ in range(tasks)] for _ in range(REPEATS))
        covered[rate, gain, tasks, trials] = coverage(gain * (1 - rate), (sample(*r).paired_interval() for r in runs))
    assert min(covered.values()) > 0.92, covered
    assert 0.95 < fmean(covered.values()) < 0.99
