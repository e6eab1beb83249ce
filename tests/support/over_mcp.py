"""A participant that makes a text script's calls through the official MCP client."""

import json

from mcp import Client, MCPError

from green_agent.participants.prompt import MCP_MARKER


def endpoint_of(heard):
    return heard[0].partition(MCP_MARKER)[2].split()[0]


def over_mcp(script, **client_options):
    """The script hears tool results as it would in the text dialect."""
    histories = {}

    async def working(heard):
        history = histories.setdefault(endpoint_of(heard), [])
        history.append(heard[-1])
        async with Client(endpoint_of(heard), **client_options) as client:
            while (reply := script(history)).startswith(("{", "[")):
                actions = json.loads(reply)
                if isinstance(actions, dict) and actions["name"] == "respond":
                    break
                try:
                    results = [await client.call_tool(**a) for a in (actions if reply[0] == "[" else [actions])]
                except MCPError:
                    break
                texts = [result.content[0].text for result in results]
                history.append(texts[0] if len(texts) == 1 else json.dumps(texts))
                if "Make no more calls" in history[-1]:
                    break
        return reply

    return working
