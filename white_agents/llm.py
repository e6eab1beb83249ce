"""Any litellm model as a participant. The tools of the first message become native tool calls."""

import json
from typing import Any

from starlette.applications import Starlette

from green_agent import BadRequest, Call
from green_agent.core.chat import chat_calls
from green_agent.models import LanguageModel, check_model
from green_agent.participants.prompt import MESSAGES_MARKER, RESPOND, TOOLS_MARKER
from white_agents.host import Answer, white_app


class Chat:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._messages: list[dict[str, Any]] = []
        self._tools: list[dict[str, Any]] = []
        self._awaited: list[Call] = []
        self._remark: str | None = None

    async def respond(self, incoming: str) -> Answer:
        self._hear(incoming)
        move = await self._model.complete(self._messages, self._tools)
        usage = move.usage.model_dump() if move.usage else None
        self._awaited, self._remark = list(move.calls), move.text
        if move.calls:
            actions = [{"name": call.name, "arguments": call.arguments} for call in move.calls]
            return Answer(json.dumps(actions if len(actions) > 1 else actions[0]), usage)
        speech = move.text or ""
        self._messages.append({"role": "assistant", "content": speech})
        return Answer(json.dumps({"name": RESPOND, "arguments": {"content": speech}}) if self._tools else speech, usage)

    def _hear(self, incoming: str) -> None:
        if self._awaited:
            results = json.loads(incoming) if len(self._awaited) > 1 else [incoming]
            calls = [call.returned(result) for call, result in zip(self._awaited, results, strict=True)]
            self._messages += chat_calls(self._remark, calls, len(self._messages))
            return
        if not self._messages and TOOLS_MARKER in incoming:
            policy, _, rest = incoming.partition(TOOLS_MARKER)
            self._tools, _ = json.JSONDecoder().raw_decode(rest, rest.index("["))
            self._messages.append({"role": "system", "content": policy.strip()})
            incoming = rest.partition(MESSAGES_MARKER)[2].strip()
        self._messages.append({"role": "user", "content": incoming})


async def create_app(url: str, model: str | None) -> Starlette:
    if not model:
        raise BadRequest("The llm agent needs a model, as in llm:openai/gpt-4.1.")
    await check_model(model)
    return white_app("llm", url, lambda: Chat(LanguageModel(model)).respond, name=f"llm:{model}")
