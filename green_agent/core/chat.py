"""Steps in the form in which chat models take them."""

import json
from collections.abc import Sequence
from typing import Any

from green_agent.core.trial import Call

ChatMessage = dict[str, Any]


def chat_calls(remark: str | None, calls: Sequence[Call], position: int) -> list[ChatMessage]:
    """A model's own calls and their results. Their `position` in the chat keeps the ids apart."""
    by_id = {f"call_{position}_{index}": call for index, call in enumerate(calls)}
    requests = [
        {"id": key, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        for key, call in by_id.items()
    ]
    results = [{"role": "tool", "tool_call_id": key, "content": call.result} for key, call in by_id.items()]
    return [{"role": "assistant", "content": remark, "tool_calls": requests}, *results]
