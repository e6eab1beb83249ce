"""A deliverable against a reference, asked in both orders, since judges favour a position."""

from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from green_agent.core.errors import one_line
from green_agent.core.grade import Check
from green_agent.core.judge import Judge, ask_all, read_form
from green_agent.core.trial import Step
from green_agent.grading.exhibits import prompt, show_step

COMPARISON = "comparison"
STANDINGS = {1.0: "better", 0.5: "as good", 0.0: "worse"}
"""By score. The mean score is thus the win rate, with ties as halves."""

TASK = """\
You compare two deliverables, A and B, for one request. Say which serves the request better: correctness first, then \
completeness, then clarity. Their order means nothing."""
FORM = '{"reason": "<a sentence or two>", "better": <"A", "B" or "neither">}'


class _Verdict(BaseModel):
    reason: str = Field(pattern=r"\S")
    better: Literal["A", "B", "neither"]


async def judge_comparison(judge: Judge, request: Step, deliverable: Step, reference: Step) -> Check:
    """Decides the check `comparison`, which passes unless the deliverable is worse. The judge is not told which is
    which. Opposite answers in the two orders cancel out."""
    ours, theirs = _anonymous(deliverable), _anonymous(reference)
    if ours == theirs and [file.content for file in deliverable.files] == [file.content for file in reference.files]:
        return Check(name=COMPARISON, passed=True, score=0.5, evidence="As good: it equals the reference.")
    first, second = await ask_all(
        judge.ask(prompt(TASK, FORM, request=show_step(request), A=a, B=b), partial(read_form, _Verdict))
        for a, b in ((ours, theirs), (theirs, ours))
    )
    as_a, as_b = {"A": 1.0, "neither": 0.5, "B": 0.0}[first.better], {"B": 1.0, "neither": 0.5, "A": 0.0}[second.better]
    score = 0.5 if as_a + as_b == 1 else float(as_a + as_b > 1)
    evidence = (
        f"{STANDINGS[score].capitalize()}, against the reference.\n"
        f"Shown as A, {STANDINGS[as_a]}: {one_line(first.reason, 1000)}\n"
        f"Shown as B, {STANDINGS[as_b]}: {one_line(second.reason, 1000)}"
    )
    return Check(name=COMPARISON, passed=score > 0, score=score, contested=as_a != as_b, evidence=evidence)


def _anonymous(step: Step) -> dict[str, Any]:
    """A file's name could tell which one is the reference."""
    files = tuple(file.model_copy(update={"name": f"file {n}"}) for n, file in enumerate(step.files, 1))
    return show_step(step.model_copy(update={"files": files}))
