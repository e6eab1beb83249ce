"""The MCP protocol, through the official SDK: stateless streamable HTTP. Importing this takes half a second."""

import asyncio
import base64
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from green_agent.core.trial import Call, File
from green_agent.participants.over_mcp import McpParticipant

Context = ServerRequestContext[Any, Any]


def _caller(context: Context) -> McpParticipant:
    assert context.request
    participant: McpParticipant = context.request.scope["participant"]
    return participant


async def _list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    functions = [schema["function"] for schema in _caller(context).schemas]
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=function["name"],
                description=function.get("description"),
                input_schema={**function.get("parameters", {}), "type": "object"},
            )
            for function in functions
        ]
    )


async def _call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    call = await _caller(context).call(Call(name=params.name, arguments=params.arguments or {}))
    content = [types.TextContent(text=call.result or ""), *map(_attached, call.files)]
    return types.CallToolResult(content=content, is_error=call.error)


def _attached(file: File) -> types.ContentBlock:
    data = base64.b64encode(file.content).decode()
    if file.media_type.startswith("image/"):
        return types.ImageContent(data=data, mime_type=file.media_type)
    blob = types.BlobResourceContents(uri=f"file:///{file.name}", mime_type=file.media_type, blob=data)
    return types.EmbeddedResource(resource=blob)


@contextlib.asynccontextmanager
async def mcp_app() -> AsyncIterator[ASGIApp]:
    server = Server("green-agent", on_list_tools=_list_tools, on_call_tool=_call_tool)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    started = asyncio.Event()

    async def manage() -> None:
        """In a task of its own, since its task group would wrap the run's errors in a group."""
        async with manager.run():
            started.set()
            await asyncio.Event().wait()

    managing = asyncio.create_task(manage())
    try:
        await started.wait()
        yield manager.handle_request
    finally:
        managing.cancel()
        await asyncio.wait([managing])
