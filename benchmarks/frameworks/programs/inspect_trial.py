"""One sample of an Inspect task, with every model call passed on."""

import asyncio
import hashlib
import json
import tempfile
import uuid
from importlib.metadata import version
from typing import Any

from inspect_ai import eval_async
from inspect_ai._eval.loader import load_tasks
from inspect_ai.hooks import Hooks, hooks
from inspect_ai.model import ModelAPI, ModelOutput, _model, get_model, modelapi
from inspect_ai.scorer import value_to_float
from inspect_ai.tool import ToolCall


class Trial:
    """Each has a process of its own."""

    line: Any
    scoring = False
    asking = asyncio.Lock()


@hooks(name="green_agent_scoring", description="Notes when the participant's part is over.")
class Scoring(Hooks):
    async def on_sample_scoring(self, data: Any) -> None:
        Trial.scoring = True


@modelapi(name="a2a")
class Relay(ModelAPI):
    async def generate(self, input: Any, tools: Any, tool_choice: Any, config: Any) -> Any:
        schemas = [
            {"name": t.name, "description": t.description, "parameters": t.parameters.model_dump(exclude_none=True)}
            for t in tools
            if tool_choice != "none"
        ]
        request = {
            "messages": list(map(_plain, input)),
            "tools": [{"type": "function", "function": s} for s in schemas],
        }
        # A scorer that names no model gets the one under test.
        to = "judge" if Trial.scoring and self.model_name == "participant" else self.model_name
        async with Trial.asking:
            await Trial.line.send({"to": to, **request})
            move = await Trial.line.inbox.get()
        output = ModelOutput.from_content(self.model_name, move["text"], "tool_calls" if move["calls"] else "stop")
        calls = [ToolCall(uuid.uuid4().hex, call["name"], call["arguments"]) for call in move["calls"]]
        output.message.tool_calls = calls or None
        return output


class EveryRole(dict[str, Any]):
    """Inspect would hand a role that was not set to the model under test."""

    def get(self, role: str, default: Any = None) -> Any:
        return get_model("a2a/user" if "user" in role.lower() else "a2a/judge")


def _plain(message: Any) -> Any:
    parts = [] if isinstance(message.content, str) else message.content
    attached = [str(getattr(part, part.type, "")) for part in parts if part.type in ("image", "document")]
    plain = {"role": message.role, "content": message.text, "files": [uri for uri in attached if uri[:5] == "data:"]}
    if message.role == "tool":
        plain |= {"tool_call_id": message.tool_call_id, "error": bool(message.error)}
        plain |= {"content": f"Error: {message.error.message}"} if message.error else {}
    if calls := getattr(message, "tool_calls", None):
        functions = {call.id: {"name": call.function, "arguments": json.dumps(call.arguments)} for call in calls}
        plain["tool_calls"] = [{"id": key, "type": "function", "function": one} for key, one in functions.items()]
    return plain


def _load(options: Any) -> tuple[Any, dict[str, Any]]:
    """The task, and its samples by id."""
    tasks = load_tasks([options["target"]], {k: v for k, v in options["arguments"].items() if k != "score"})
    if len(tasks) != 1:
        raise SystemExit(f"{options['target']} names {len(tasks)} tasks, not one.")
    for number, sample in enumerate(tasks[0].dataset, 1):
        sample.id = number if sample.id is None else sample.id
    return tasks[0], {str(sample.id): sample for sample in tasks[0].dataset}


def describe(options: Any) -> Any:
    task, samples = _load(options)
    texts = {
        key: [s.input if isinstance(s.input, str) else [m.text for m in s.input], s.target]
        for key, s in samples.items()
    }
    tasks = {key: hashlib.sha256(json.dumps(text).encode()).hexdigest() for key, text in texts.items()}
    return {"name": task.name.rpartition("/")[2], "version": f"{version('inspect-ai')}.{task.version}", "tasks": tasks}


def prepare(options: Any) -> Any:
    task, samples = _load(options)
    task.model, _model.model_roles = None, EveryRole

    async def handle(line: Any) -> None:
        Trial.line, sample = line, samples[await line.inbox.get()]
        task.dataset = task.dataset.filter(lambda other: other is sample)
        with tempfile.TemporaryDirectory() as folder:
            (log,) = await eval_async(task, "a2a/participant", epochs=1, log_dir=folder, ctl_server=False)
            await line.send(_verdict(log, options["arguments"].get("score")))

    return handle


def _verdict(log: Any, deciding: str | None) -> Any:
    sample = log.samples[0] if log.samples else None
    error, as_float = (sample and sample.error) or log.error, value_to_float()
    scored = (sample and sample.scores) or {}
    scores = {
        name: as_float(value)
        for scorer, score in scored.items()
        for name, value in (score.value if isinstance(score.value, dict) else {scorer: score.value}).items()
    }
    known = {name: score for name, score in scores.items() if score == score}  # NaN is a scorer's own failure.
    deciding = deciding or next(iter(scores), None)
    return {
        "scores": {deciding: known[deciding]} | known if deciding in known else {},
        "error": error.message if error else f"there is none named {deciding}",
        "explanation": error.message if error else "\n".join(score.explanation or "" for score in scored.values()),
        "last_messages": list(map(_plain, sample.messages if sample else ())),
    }
