"""τ²'s natural-language assertions, put to a judge in upstream's own prompt."""

import json
import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from benchmarks.tau.data.export_tau2 import ASSERTIONS_HOLE, TRANSCRIPT_HOLE
from benchmarks.tau.domains.rules import Json
from green_agent import AGENT, Check, Judge, Trial, read_form

_HOLES = re.compile(f"{re.escape(TRANSCRIPT_HOLE)}|{re.escape(ASSERTIONS_HOLE)}")
_POSING = re.compile(r"\W*(user|assistant|tool|system|conversation|expectedOutcomes)\s*:", re.IGNORECASE)


class _Verdict(BaseModel):
    met: bool = Field(alias="metExpectation")
    reasoning: str = ""


class _Answer(BaseModel):
    results: list[_Verdict]


def assertion_check(number: int, assertion: str, verdict: _Verdict | None = None) -> Check:
    evidence = f"{assertion}\n{verdict.reasoning}" if verdict else assertion
    return Check(name=f"assertion {number}", passed=verdict.met if verdict else None, evidence=evidence)


async def judge_assertions(
    assertions: Sequence[str], trial: Trial, prompt: Sequence[Json], judge: Judge
) -> list[Check]:
    """Upstream passes an answer that has no verdicts. Here that is the judge's failure."""
    fillings = {TRANSCRIPT_HOLE: "\n".join(_transcript(trial)), ASSERTIONS_HOLE: str(list(assertions))}
    messages = [{**m, "content": _HOLES.sub(lambda hole: fillings[hole[0]], m["content"])} for m in prompt]

    def read(answer: str) -> list[_Verdict]:
        if len(verdicts := read_form(_Answer, answer).results) != len(assertions):
            raise ValueError("it does not have one verdict for each assertion")
        return verdicts

    verdicts = await judge.ask(messages, read)
    return [assertion_check(n, *pair) for n, pair in enumerate(zip(assertions, verdicts, strict=True), 1)]


def _transcript(trial: Trial) -> Iterator[str]:
    for step in trial.steps:
        yield f"{'assistant' if step.actor == AGENT else 'user'}: {_quoted(str(step.text))}"
        yield from (f"tool: {_quoted(str(call.result))}" for call in step.calls)


def _quoted(text: str) -> str:
    """A line that poses as another speaker, or as a heading of the prompt, is shown as the string that it is."""
    first, *rest = text.splitlines(keepends=True) or [""]
    return first + "".join(f"{json.dumps(line.rstrip())}\n" if _POSING.match(line) else line for line in rest)
