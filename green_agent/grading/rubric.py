"""A rubric, judged item by item. Each item is a call of its own, so that changing one pays for that one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from green_agent.core.errors import one_line
from green_agent.core.grade import Check
from green_agent.core.judge import Judge, ask_all, read_form
from green_agent.core.trial import Trial
from green_agent.grading.exhibits import is_quoted, prompt, show_trial

TASK = """\
You grade the work of an AI agent against one criterion. Go by what the transcript shows, not by what the agent says \
of its own work. Support your score with short quotations, copied exactly from the transcript: they will be checked. \
Give none only where the score rests on something being absent."""
FORM = '{{"reason": "<a sentence or two>", "quotations": ["<exact words>"], "score": <{scale}>}}'


@dataclass(frozen=True)
class Criterion:
    """Scored from 0 to `out_of`, and met from `needs` up. By default that is no or yes."""

    name: str
    text: str
    needs: int = 1
    out_of: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.needs <= self.out_of:
            raise ValueError(f"a criterion cannot need {self.needs} of {self.out_of} points")

    def undecided(self) -> Check:
        """What `Benchmark.grade` returns in its place."""
        return Check(name=self.name, passed=None, evidence=self.text)


class _Verdict(BaseModel):
    reason: str = Field(pattern=r"\S")
    quotations: list[str]
    score: float = Field(ge=0, allow_inf_nan=False)


async def judge_rubric(judge: Judge, rubric: Sequence[Criterion], trial: Trial) -> list[Check]:
    transcript = show_trial(trial)
    return await ask_all(_judge_item(judge, criterion, transcript) for criterion in rubric)


async def _judge_item(judge: Judge, criterion: Criterion, transcript: dict[str, Any]) -> Check:
    top = criterion.out_of
    scale = "1 if it is met, else 0" if top == 1 else f"a whole number from 0, not at all, to {top}, in full"

    def read(answer: str) -> _Verdict:
        verdict = read_form(_Verdict, answer)
        if verdict.score > top or not verdict.score.is_integer():
            raise ValueError(f"the score must be {scale}")
        for number, quotation in enumerate(verdict.quotations, 1):
            if not is_quoted(quotation, transcript):
                raise ValueError(f"quotation {number} is not in the transcript")
        return verdict

    messages = prompt(TASK, FORM.format(scale=scale), transcript=transcript, criterion=criterion.text)
    verdict = await judge.ask(messages, read)
    met = verdict.score >= criterion.needs
    finding = ("Met" if met else "Not met") + (f", {verdict.score:g} of {top}" if top > 1 else "")
    quotations = [f"> {one_line(quotation)}" for quotation in verdict.quotations] or ["(no quotation)"]
    evidence = "\n".join([criterion.text, f"{finding}: {one_line(verdict.reason, 1000)}", *quotations])
    return Check(name=criterion.name, passed=met, score=verdict.score / top, evidence=evidence)
