"""A model whose answers are read by code, and kept, so that no question is paid for twice."""

import asyncio
import contextlib
import hashlib
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from green_agent.core.chat import ChatMessage
from green_agent.core.errors import EvaluatorFault, describe, one_line
from green_agent.core.session import Model

ATTEMPTS = 3

T = TypeVar("T")
FormT = TypeVar("FormT", bound=BaseModel)


@dataclass(frozen=True)
class Judge:
    name: str
    model: Model
    repeat: int = 0
    verdicts: dict[str, str] = field(default_factory=dict)
    """Answers that made sense, by a digest of the judge, the repeat and the prompt."""

    async def ask(self, messages: Sequence[ChatMessage], read: Callable[[str], T]) -> T:
        """`read` raises ValueError for nonsense. The judge hears its message, so it must quote no participant."""
        key = hashlib.sha256(json.dumps([self.name, self.repeat, messages]).encode()).hexdigest()[:32]
        with contextlib.suppress(KeyError, ValueError):
            return read(self.verdicts[key])
        correction: list[ChatMessage] = []
        for _ in range(ATTEMPTS):
            answer = (await self.model.complete([*messages, *correction])).text or ""
            try:
                verdict = read(answer)
            except ValueError as error:
                complaint = one_line(describe(error) if isinstance(error, ValidationError) else error)
                correction = [
                    {"role": "assistant", "content": one_line(answer, 2000) or "(nothing)"},
                    {"role": "user", "content": f"That cannot be used: {complaint}. Send the JSON object alone."},
                ]
            else:
                self.verdicts[key] = answer
                return verdict
        raise EvaluatorFault(f"{self.name} gave no usable answer in {ATTEMPTS} tries: {complaint}.")


def read_form(form: type[FormT], answer: str) -> FormT:
    """Fences and prose may surround one JSON object. Two are nonsense: one could be a participant's, echoed."""
    start, end = answer.find("{"), answer.rfind("}")
    if not 0 <= start < end:
        raise ValueError("it holds no JSON object")
    return form.model_validate_json(answer[start : end + 1])


async def ask_all(questions: Iterable[Awaitable[T]]) -> list[T]:
    """A failure is raised only when all have ended, so that what was paid for is kept."""
    answers = []
    for answer in await asyncio.gather(*questions, return_exceptions=True):
        if isinstance(answer, BaseException):
            raise answer
        answers.append(answer)
    return answers
