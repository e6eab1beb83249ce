"""Inspect keeps a task's own loop, tools and scorer. The participant stands where the model under test would."""

import base64
import time
from collections.abc import Sequence
from typing import Any

from benchmarks.frameworks.outside import SCORED, OutsideTasks
from benchmarks.guests.host import Line
from green_agent import (
    UNUSABLE_ACTION,
    USER,
    BadRequest,
    Call,
    EvaluatorFault,
    File,
    Move,
    Seat,
    Session,
    Step,
    ToolSchema,
    one_line,
)

BAD_ARGUMENT_ERRORS = ("ValueError", "KeyError", "IndexError", "TypeError")


class InspectTask(OutsideTasks):
    scheme, outside_scorer = "inspect", "Inspect"
    installation = "uv tool install inspect-ai==0.3.299 --with 'inspect-evals[agentdojo]==0.26.0'"
    defaults = {"max_steps": 200, "judge_llm": "none"}
    tried = {"inspect:inspect_evals/agentdojo": "AgentDojo. Run only with ?with_sandbox_tasks=no."}
    untried = {
        f"inspect:inspect_evals/{name}": about
        for name, about in {
            "gaia": "GAIA. Needs a Hugging Face token and Docker.",
            "browse_comp": "BrowseComp. Needs a judge.",
            "gdpval": "GDPval. Needs Docker.",
            "cybergym": "CyberGym. Needs Docker.",
            "osworld": "OSWorld. Needs Docker.",
        }.items()
    }

    async def relay(self, message: Any, line: Line, session: Session) -> str:
        model, steps = _ModelUnderTest(session), 0
        try:
            while "messages" in message:
                if (steps := steps + (message["to"] == "participant")) > (session.settings.max_steps or 0):
                    return "max_steps"
                move = await (model.answer(message) if message["to"] == "participant" else _other(session, message))
                calls = [{"name": call.name, "arguments": call.arguments} for call in move.calls]
                message = await line.ask({"text": move.text or "", "calls": calls})
            session.evidence.update(scores=message["scores"], explanation=message["explanation"])
            if model.unanswered and (message["error"] or "").startswith(BAD_ARGUMENT_ERRORS):
                return UNUSABLE_ACTION  # A tool raised an error over what it was given.
            if not message["scores"]:
                raise EvaluatorFault(f"Inspect gave no score: {one_line(message['error']).partition('(')[0]}.")
            return SCORED
        finally:
            model.record(message.get("messages") or message["last_messages"])


async def _other(session: Session, request: Any) -> Move:
    """Never the participant, which would grade itself or play its own user."""
    model = session.user_model if request["to"] == "user" else session.judge_model
    if not model:
        raise BadRequest(f"This task asks a model to be its {request['to']}. Name one with --{request['to']}-llm.")
    fields = "role", "content", "tool_calls", "tool_call_id"
    return await model.complete([{k: m[k] for k in fields if k in m} for m in request["messages"]], request["tools"])


class _ModelUnderTest:
    """Inspect sends the whole chat each time, and runs the calls itself. A participant is sent only what is new."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._seat: Seat | None = None
        self._known: list[Any] = []
        self.schemas: Sequence[ToolSchema] = ()
        self.unanswered: Step | None = None

    async def execute(self, call: Call) -> Call:
        raise AssertionError("Inspect runs the calls.")

    async def answer(self, request: Any) -> Move:
        messages, known = request["messages"], len(self._known)
        self.schemas = self.schemas if request["tools"] == self.schemas else request["tools"]
        news = messages[known + 1 :] if messages[:known] == self._known else []
        heard = self.record(messages)
        if not (self._seat and news):
            instructions = "\n\n".join(m["content"] for m in messages if m["role"] == "system")
            self._seat = self._session.participant(instructions=instructions, tools=self, several_calls=True)
            heard, news = [], [m for m in messages if m["role"] != "system"]
        if said := news[sum(len(step.calls) for step in heard) :]:
            labelled = any(m["role"] != "user" for m in said)
            text = "\n\n".join(f"{m['role'].capitalize()}: " * labelled + m["content"] for m in said)
            speech = self._session.preset(USER, text, files=[file for m in said for file in _files(m)])
            heard = [_with_words(heard[0], text)] if heard else [speech]
        started = time.perf_counter()
        move = await self._seat.player.move(heard)
        step = move.as_step(self._seat.actor, time.perf_counter() - started)
        self._known, self.unanswered = messages, step if move.calls else None
        if not move.calls:
            self._seat.record(step)
        return move

    def record(self, messages: Sequence[Any]) -> list[Step]:
        """The step that waited for its calls' results."""
        step, self.unanswered = self.unanswered, None
        if not (step and self._seat):
            return []
        results = [m for m in messages[len(self._known) :] if m["role"] == "tool"]
        calls = [
            c.returned(m["content"], error=m["error"], files=_files(m))
            for c, m in zip(step.calls, results, strict=False)
        ]
        self._seat.record(step := step.model_copy(update={"calls": (*calls, *step.calls[len(calls) :])}))
        return [step]


def _with_words(step: Step, words: str) -> Step:
    """A message holds either results or speech, so words that follow results go with the last one."""
    *others, last = step.calls
    return step.model_copy(update={"calls": (*others, last.model_copy(update={"result": f"{last.result}\n\n{words}"}))})


def _files(message: Any) -> tuple[File, ...]:
    attached = (uri.removeprefix("data:").partition(";base64,") for uri in message["files"])
    return tuple(File(name="attachment", media_type=kind, content=base64.b64decode(data)) for kind, _, data in attached)
