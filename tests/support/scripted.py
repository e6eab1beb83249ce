"""An A2A participant and an OpenAI-compatible endpoint that do what a script says."""

import inspect
import json
from collections import defaultdict

from aiohttp import web


def act(name, /, **arguments):
    return json.dumps({"name": name, "arguments": arguments})


def as_reply(calls):
    actions = [{"name": call.name, "arguments": call.arguments} for call in calls]
    return json.dumps(actions if len(actions) > 1 else actions[0])


async def _resolved(value):
    return await value if inspect.isawaitable(value) else value


class Server:
    """Serves `self.routes()` on a free loopback port inside `async with`."""

    port = 0

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=4096).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}/"
        return self

    async def stop(self):
        await self._runner.cleanup()

    async def __aexit__(self, *exception):
        await self.stop()


class ScriptedAgent(Server):
    """`script(heard)` gets all messages of a context. It returns text, an A2A result, or an HTTP response."""

    def __init__(self, script, *, version="0.3", card=None):
        self.script, self.version, self.card = script, version, card or {}
        self.contexts = defaultdict(list)
        self.requests = []

    def routes(self):
        return [web.get("/.well-known/agent-card.json", self.get_card), web.post("/", self.post)]

    async def get_card(self, request):
        interface = {"url": self.url, "protocolVersion": self.version}
        if self.version == "1.0":
            interface = {"supportedInterfaces": [{**interface, "protocolBinding": "JSONRPC"}]}
        modes = {"defaultInputModes": ["text"], "defaultOutputModes": ["text"], "capabilities": {}, "skills": []}
        return web.json_response(
            {"name": "scripted", "description": "", "version": "7", **modes, **interface, **self.card}
        )

    async def post(self, request):
        self.request, body = request, await request.json()
        self.requests.append(body)
        v1 = self.version == "1.0"
        if v1 != body["method"][0].isupper() or v1 != (request.headers.get("A2A-Version") == "1.0"):
            return web.json_response({"jsonrpc": "2.0", "id": body["id"], "error": {"code": -32601}})
        message = body["params"].get("message")
        context_id = message and (message.get("contextId") or message["messageId"])
        heard = self.contexts[context_id]
        heard.append(message and message["parts"][0]["text"])
        reply = await _resolved(self.script(heard))
        if isinstance(reply, web.StreamResponse):
            heard.pop()
            return reply
        if isinstance(reply, str):
            ids = {"messageId": str(body["id"]), "contextId": context_id}
            reply = {"kind": "message", **ids, "role": "agent", "parts": [{"kind": "text", "text": reply}]}
            if v1:
                reply = {"message": {**ids, "role": "ROLE_AGENT", "parts": [{"text": reply["parts"][0]["text"]}]}}
        return web.json_response({"jsonrpc": "2.0", "id": body["id"], "result": reply})


class ScriptedModel(Server):
    """`script(request)` returns text, an assistant message, or an HTTP response."""

    KEY = "sk-scripted-0123456789"

    def __init__(self, script):
        self.script = script
        self.requests = []

    def routes(self):
        return [web.post("/chat/completions", self.post)]

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_BASE": self.url, "OPENAI_API_KEY": self.KEY}

    async def post(self, request):
        body = await request.json()
        self.requests.append(body)
        reply = await _resolved(self.script(body))
        if isinstance(reply, web.StreamResponse):
            return reply
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        return web.json_response(
            {
                "id": "completion",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
            }
        )


def model_error(status, message, code=None, headers=None):
    error = {"message": message, "type": "invalid_request_error", "code": code}
    return web.json_response({"error": error}, status=status, headers=headers)


def tool_calls(*calls):
    """An assistant message that makes these (name, arguments) calls."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
    return {"tool_calls": [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)]}


def own_turns(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


class Receiver(Server):
    """A webhook, or the first generation's backend. It turns the first `refusals` calls away."""

    def __init__(self, refusals=0):
        self.refusals, self.calls = refusals, []

    def routes(self):
        return [web.route("*", "/{path:.*}", self.receive)]

    async def receive(self, request):
        self.refusals -= 1
        if self.refusals >= 0:
            return web.Response(status=503)
        self.calls.append((request.method, request.path, await request.json()))
        self.headers = request.headers
        return web.Response(status=204)
