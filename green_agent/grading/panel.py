"""From the verdicts of several judges, each perhaps asked several times, to one grade."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from green_agent.core.errors import EvaluatorFault
from green_agent.core.grade import Check, Grade
from green_agent.core.judge import Judge
from green_agent.grading.pairwise import COMPARISON, STANDINGS

DISAGREEMENT = "judges_disagree"

Opinions = Sequence[tuple[Judge, Check]]


def settle(grade: Grade, panel: Sequence[Judge], answers: Sequence[Sequence[Check]]) -> Grade:
    """`answers` has each judge's checks."""
    opinions = defaultdict(list)
    for judge, checks in zip(panel, answers, strict=True):
        if grade.with_verdicts(checks).awaits_judge:
            raise EvaluatorFault("The judge left a check undecided.")
        for check in checks:
            opinions[check.name].append((judge, check))
    decided = [_decide(of_one_check) for of_one_check in opinions.values()]
    flags = (DISAGREEMENT,) if any(check.contested for check in decided) else ()
    noted = {"flags": grade.flags + flags, "figures": grade.figures | _figures(decided)}
    return grade.with_verdicts(decided).model_copy(update=noted)


def _decide(opinions: Opinions) -> Check:
    """The lower median: a verdict that somebody gave, and a pass only where more than half say so."""
    ranked = sorted((check for _, check in opinions), key=_standing)
    median = ranked[(len(ranked) - 1) // 2]
    if len(ranked) == 1:
        return median
    lines = [f"{sum(bool(check.passed) for check in ranked)} of {len(ranked)} verdicts pass."]
    lines += [f"[{judge.name}, verdict {judge.repeat + 1}] {check.evidence}" for judge, check in opinions]
    contested = _standing(ranked[0]) != _standing(ranked[-1]) or any(check.contested for check in ranked)
    return median.model_copy(update={"evidence": "\n".join(lines), "contested": contested})


def _standing(check: Check) -> tuple[bool, float]:
    return bool(check.passed), check.score or 0.0


def _figures(decided: Sequence[Check]) -> dict[str, float]:
    scores = {check.name: check.score for check in decided if check.score is not None}
    figures = {}
    if (compared := scores.pop(COMPARISON, None)) is not None:
        figures = {standing.replace(" ", "_"): float(score == compared) for score, standing in STANDINGS.items()}
    return figures | ({"rubric_score": fmean(scores.values())} if scores else {})
