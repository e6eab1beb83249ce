"""A2A 0.3 and 1.0 as plain JSON. The SDK's protobuf types would turn every integer into a float."""

import json
import uuid
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from green_agent.core.errors import ParticipantFault, describe, one_line

V1_METHODS = {
    "message/send": "SendMessage",
    "message/stream": "SendStreamingMessage",
    "tasks/get": "GetTask",
    "tasks/cancel": "CancelTask",
}


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    headers: dict[str, str]


def request(method: str, params: dict[str, Any], *, v1: bool) -> Request:
    body = {"jsonrpc": "2.0", "id": uuid.uuid4().hex, "method": V1_METHODS[method] if v1 else method}
    return Request({**body, "params": params}, {"A2A-Version": "1.0"} if v1 else {})


def message(text: str, *, v1: bool, context_id: str, task_id: str | None = None) -> dict[str, Any]:
    """The parameters of a blocking send."""
    ids = {"messageId": uuid.uuid4().hex, "contextId": context_id, **({"taskId": task_id} if task_id else {})}
    if v1:
        return {"message": {**ids, "role": "ROLE_USER", "parts": [{"text": text}]}}
    sent = {**ids, "kind": "message", "role": "user", "parts": [{"kind": "text", "text": text}]}
    return {"message": sent, "configuration": {"blocking": True}}


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, ser_json_inf_nan="constants")


class Part(_Wire):
    text: str | None = None
    data: Any = None


class Content(_Wire):
    artifact_id: str | None = None
    parts: list[Part] | None = None
    metadata: dict[str, Any] | None = None

    def texts(self) -> list[str]:
        """Text parts as they are, and data parts as JSON."""
        present = [part for part in self.parts or () if part.text or part.data is not None]
        return [part.text or json.dumps(part.data) for part in present]


class Status(_Wire):
    state: str
    message: Content | None = None


class Event(Content):
    """A message, a task or an update to one: their fields do not clash."""

    id: str | None = None
    context_id: str | None = None
    status: Status | None = None
    artifact: Content | None = None
    artifacts: list[Content] | None = None

    @property
    def state(self) -> str | None:
        """In 0.3's spelling, such as `input-required`."""
        return self.status.state.lower().removeprefix("task_state_").replace("_", "-") if self.status else None

    @property
    def status_text(self) -> str:
        return "\n".join(self.status.message.texts()) if self.status and self.status.message else ""


class _Result(Event):
    """1.0 wraps the event in a key that names its kind."""

    message: Event | None = None
    task: Event | None = None
    status_update: Event | None = None
    artifact_update: Event | None = None


class _Error(_Wire):
    code: Any = None
    message: str = ""


class _Response(_Wire):
    result: _Result | None = None
    error: _Error | None = None


def read_event(body: bytes | str) -> Event:
    try:
        response = _Response.model_validate_json(body)
    except ValidationError as error:
        raise ParticipantFault(f"the reply is not A2A: {one_line(describe(error))}") from None
    if error_reply := response.error:
        raise ParticipantFault(f"JSON-RPC error {one_line(f'{error_reply.code}: {error_reply.message}')}")
    if not (result := response.result):
        raise ParticipantFault("the reply is not A2A: it has no result")
    event = result.message or result.task or result.status_update or result.artifact_update or result
    if event.parts is None and event.status is None and event.artifact is None:
        raise ParticipantFault("the reply is neither a message nor a task")
    return event
