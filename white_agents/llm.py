"""Any litellm model as a participant. The tools on offer, in a message or over MCP, become native tool calls."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Any

from starlette.applications import Starlette

from green_agent import BadRequest, Call, File, Move
from green_agent.core.chat import chat_calls
from green_agent.core.trial import UNKNOWN_USAGE, Usage
from green_agent.grading.exhibits import text_of
from green_agent.models import LanguageModel, check_model
from green_agent.participants.over_mcp import OVER
from green_agent.participants.prompt import RESPOND
from white_agents.host import Answer, white_app
from white_agents.reading import Reader


class Chat:
    def __init__(self, model: LanguageModel) -> None:
        self._model, self._reader = model, Reader()
        self._messages: list[dict[str, Any]] = []
        self._tools: list[dict[str, Any]] = []
        self._real_names: dict[str, str] = {}
        self._mcp_url: str | None = None
        self._last = Move()

    async def respond(self, incoming: str, files: Sequence[File]) -> Answer:
        heard = self._reader.read(incoming)
        self._mcp_url = self._mcp_url or heard.mcp_url
        self._messages += [{"role": "system", "content": heard.policy}] * bool(heard.policy)
        if heard.tools is not None:
            self._take_up(heard.tools)
        if self._last.calls:
            self._hear_results(json.loads(heard.said) if len(self._last.calls) > 1 else [heard.said], files)
        else:
            self._hear(heard.said, files)
        if self._mcp_url:
            return await self._work_over_mcp(self._mcp_url)
        move = await self._think()
        actions = [self._action(call) for call in move.calls] or [
            {"name": RESPOND, "arguments": {"content": move.text}}
        ]
        reply = json.dumps(actions if len(actions) > 1 else actions[0]) if self._tools else move.text or ""
        return Answer(reply, move.usage)

    async def _work_over_mcp(self, url: str) -> Answer:
        from white_agents.mcp_tools import connect

        usage = Usage()
        async with connect(url) as server:
            self._take_up(await server.schemas())
            while (move := await self._think()).calls:
                usage += move.usage or UNKNOWN_USAGE
                done = [await server.call(Call(**self._action(call))) for call in move.calls]
                if any(call.result == OVER for call in done):
                    return Answer(OVER, usage)
                self._hear_results([call.result or "" for call in done], [f for call in done for f in call.files])
        return Answer(move.text or "", usage + (move.usage or UNKNOWN_USAGE))

    async def _think(self) -> Move:
        move = await self._model.complete(self._messages, self._tools)
        self._last = Move(move.text or (None if move.calls else ""), move.calls, usage=move.usage)
        self._messages += [{"role": "assistant", "content": self._last.text}] * (not move.calls)
        return self._last

    def _take_up(self, tools: Sequence[dict[str, Any]]) -> None:
        """Providers refuse a name such as `math.factorial`."""
        self._tools, self._real_names = [], {}
        for function in (tool["function"] for tool in tools):
            name = re.sub(r"[^\w-]", "_", function["name"], flags=re.ASCII)[:60]
            name += f"_{len(self._tools)}" * (name in self._real_names)
            self._real_names[name] = function["name"]
            self._tools.append({"type": "function", "function": {**function, "name": name}})

    def _action(self, call: Call) -> dict[str, Any]:
        return {"name": self._real_names.get(call.name, call.name), "arguments": call.arguments}

    def _hear_results(self, results: Sequence[str], files: Sequence[File]) -> None:
        calls = [call.returned(result) for call, result in zip(self._last.calls, results, strict=True)]
        self._messages += chat_calls(self._last.text, calls, len(self._messages))
        if files:
            self._hear("The tools returned these files.", files)

    def _hear(self, words: str, files: Sequence[File]) -> None:
        parts = [{"type": "text", "text": words}, *map(_content_part, files)]
        self._messages.append({"role": "user", "content": parts if files else words})


def _content_part(file: File) -> dict[str, Any]:
    data = f"data:{file.media_type};base64,{base64.b64encode(file.content).decode()}"
    if file.media_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": data}}
    if (text := text_of(file)) is not None:
        return {"type": "text", "text": f"{file.name}:\n{text}"}
    return {"type": "file", "file": {"filename": file.name, "file_data": data}}


async def create_app(url: str, model: str | None) -> Starlette:
    if not model:
        raise BadRequest("The llm agent needs a model, as in llm:openai/gpt-4.1.")
    await check_model(model)
    return white_app("llm", url, lambda: Chat(LanguageModel(model)).respond, name=f"llm:{model}")
