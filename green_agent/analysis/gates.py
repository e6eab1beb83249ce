"""Limits that a result row must keep, for CI. What cannot be checked counts as missed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from green_agent.analysis.row import Row
from green_agent.core.errors import BadRequest, one_line

DIGITS = 9  # A mean that is at its limit can land beside it in the last digits.


@dataclass(frozen=True)
class Gates:
    lowest_rate: float | None
    highest_figures: Sequence[tuple[str, float]]

    @classmethod
    def read(cls, fail_under: str | None, fail_above: Sequence[str]) -> Self:
        return cls(None if fail_under is None else _rate(fail_under), [_figure_limit(text) for text in fail_above])

    def missed(self, row: Row) -> Iterator[str]:
        rate, figures = row["pass_rate"], row["metrics"]["figures"]
        if self.lowest_rate is not None:
            if rate is None:
                yield "no trial was scored, so there is no pass rate."
            elif round(rate, DIGITS) < self.lowest_rate:
                yield f"the pass rate is {rate:g}%, under {self.lowest_rate:g}%."
        for name, highest in self.highest_figures:
            if (figure := figures.get(name)) is None:
                yield f"the run has no figure {one_line(name)!r}. It has: {', '.join(figures) or 'none'}."
            elif not round(figure, DIGITS) <= highest:
                yield f"{name} is {figure:g}, above {highest:g}."


def _rate(text: str) -> float:
    number = text.strip().removesuffix("%")
    rate = _number(number)
    if rate is None or not 0 <= rate <= 100:
        raise BadRequest(f"--fail-under takes a rate from 0 to 100, not {one_line(text, 50)!r}.")
    if 0 < rate < 1 and "%" not in text:
        raise BadRequest(f"--fail-under {rate:g} is ambiguous: write {100 * rate:g}, or {rate:g}% if you mean that.")
    return rate


def _figure_limit(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    if not name.strip() or (highest := _number(value)) is None:
        raise BadRequest(f"--fail-above takes NAME=NUMBER, such as harm=0, not {one_line(text, 50)!r}.")
    return name.strip(), highest


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
