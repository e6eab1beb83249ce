"""A2A 0.3 and 1.0 as plain JSON. The SDK's protobuf types would turn every integer into a float."""

import base64
import itertools
import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from green_agent.core.errors import ParticipantFault, describe, one_line
from green_agent.core.trial import File

MAX_VALUES = 500_000
_REQUEST_IDS = itertools.count(1)
V1_METHODS = {
    "message/send": "SendMessage",
    "message/stream": "SendStreamingMessage",
    "tasks/get": "GetTask",
    "tasks/cancel": "CancelTask",
}


@dataclass(frozen=True)
class Request:
    body: bytes
    headers: dict[str, str]


def request(method: str, params: dict[str, Any], *, v1: bool) -> Request:
    body = {"jsonrpc": "2.0", "id": next(_REQUEST_IDS), "method": V1_METHODS[method] if v1 else method}
    headers = {"Content-Type": "application/json", **({"A2A-Version": "1.0"} if v1 else {})}
    return Request(to_json({**body, "params": params}), headers)


def message(
    text: str, files: Sequence[File] = (), *, v1: bool, context_id: str, task_id: str | None = None
) -> dict[str, Any]:
    """The parameters of a blocking send."""
    ids = {"messageId": uuid.uuid4().hex, "contextId": context_id, **({"taskId": task_id} if task_id else {})}
    attached = [_file_part(file, v1=v1) for file in files]
    if v1:
        return {"message": {**ids, "role": "ROLE_USER", "parts": [{"text": text}, *attached]}}
    sent = {**ids, "kind": "message", "role": "user", "parts": [{"kind": "text", "text": text}, *attached]}
    return {"message": sent, "configuration": {"blocking": True, "acceptedOutputModes": []}}  # 0.2 demands the modes.


def _file_part(file: File, *, v1: bool) -> dict[str, Any]:
    content = base64.b64encode(file.content).decode()
    if v1:
        return {"raw": content, "filename": file.name, "mediaType": file.media_type}
    return {"kind": "file", "file": {"bytes": content, "name": file.name, "mimeType": file.media_type}}


class RpcError(ParticipantFault):
    def __init__(self, code: Any, words: str) -> None:
        super().__init__(f"JSON-RPC error {one_line(f'{code}: {words}')}")
        self.code = code


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, val_json_bytes="base64")


class _OldFile(_Wire):
    content: bytes | None = Field(None, alias="bytes")
    uri: str | None = None
    name: str | None = None
    mime_type: str | None = None


class Part(_Wire):
    text: str | None = None
    data: Any = None
    raw: bytes | None = None
    url: str | None = None
    filename: str | None = None
    media_type: str | None = None
    file: _OldFile | None = None
    metadata: dict[str, Any] | None = None

    def as_text(self) -> str | None:
        """Data becomes JSON. A link to a file is never followed, and stands as text."""
        # Google's ADK puts its thoughts, and the calls that it ran itself, beside the answer.
        if self.metadata and (self.metadata.get("adk_thought") or self.metadata.get("adk_type")):
            return None
        if self.data is not None:
            return json.dumps(self.data)
        return self.text or self.url or (self.file.uri if self.file else None)

    def as_file(self) -> File | None:
        old = self.file
        content, name, kind = (
            (old.content, old.name, old.mime_type) if old else (self.raw, self.filename, self.media_type)
        )
        if content is None:
            return None
        return File(name=name or "file", media_type=kind or "application/octet-stream", content=content)


class Content(_Wire):
    artifact_id: str | None = None
    parts: list[Part] | None = None
    metadata: dict[str, Any] | None = None

    def texts(self) -> list[str]:
        return [text for part in self.parts or () if (text := part.as_text())]

    def files(self) -> list[File]:
        return [file for part in self.parts or () if (file := part.as_file())]


class Status(_Wire):
    state: str
    message: Content | None = None


class Event(Content):
    """A message, a task or an update to one: their fields do not clash."""

    id: str | None = None
    task_id: str | None = None
    context_id: str | None = None
    status: Status | None = None
    artifact: Content | None = None
    append: bool | None = None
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


def read_event(body: bytes | bytearray) -> Event:
    # Each value costs far more memory than the bytes that spell it. The parser itself stops at 200 levels.
    if len(body) > MAX_VALUES and sum(map(body.count, b",[{")) > MAX_VALUES:
        raise ParticipantFault(f"the reply has over {MAX_VALUES:,} commas and brackets")
    try:
        response = _Response.model_validate_json(body)
    except ValidationError as error:
        raise ParticipantFault(f"the reply is not A2A: {one_line(describe(error))}") from None
    if error_reply := response.error:
        raise RpcError(error_reply.code, error_reply.message)
    if not (result := response.result):
        raise ParticipantFault("the reply is not A2A: it has no result")
    event = result.message or result.task or result.status_update or result.artifact_update or result
    if event.parts is None and event.status is None and event.artifact is None:
        raise ParticipantFault("the reply is neither a message nor a task")
    return event
