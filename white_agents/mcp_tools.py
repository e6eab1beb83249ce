"""A trial's tools, through the official MCP client."""

import base64
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from mcp import Client, MCPError, types

from green_agent import Call, File
from green_agent.participants.over_mcp import OVER


@dataclass(frozen=True)
class McpTools:
    client: Client

    async def schemas(self) -> list[dict[str, Any]]:
        tools = (await self.client.list_tools()).tools
        return [
            {"function": {"name": t.name, "description": t.description, "parameters": t.input_schema}} for t in tools
        ]

    async def call(self, call: Call) -> Call:
        try:
            content = (await self.client.call_tool(call.name, call.arguments)).content
        except MCPError:  # The endpoint has gone with its trial.
            return call.returned(OVER)
        images = tuple(
            File(name="image", media_type=part.mime_type, content=base64.b64decode(part.data))
            for part in content
            if isinstance(part, types.ImageContent)
        )
        return call.returned("\n".join(p.text for p in content if isinstance(p, types.TextContent)), files=images)


@contextlib.asynccontextmanager
async def connect(url: str) -> AsyncIterator[McpTools]:
    """The client's task groups would wrap whatever is raised inside them."""
    failure = None
    async with Client(url) as client:
        try:
            yield McpTools(client)
        except Exception as error:
            failure = error
    if failure:
        raise failure
