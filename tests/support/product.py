"""Running the product as its users do."""

import asyncio
import contextlib
import json
import os
import socket
import sysconfig
import uuid
from dataclasses import dataclass
from pathlib import Path

import httpx

COMMAND = str(Path(sysconfig.get_path("scripts")) / "green-agent")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.code == 0, self.stderr
        return json.loads(self.stdout)


async def start(*arguments, command=COMMAND, env=None, cwd=None):
    pipe = asyncio.subprocess.PIPE
    environment = {**os.environ, **(env or {})}
    return await asyncio.create_subprocess_exec(
        command, *map(str, arguments), stdout=pipe, stderr=pipe, env=environment, cwd=cwd
    )


async def finish(process, seconds=120):
    try:
        stdout, stderr = await asyncio.wait_for(process.communicate(), seconds)
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    return Finished(process.returncode, stdout.decode(), stderr.decode())


async def green_agent(*arguments, **options):
    return await finish(await start(*arguments, **options))


class Served(str):
    """A URL that knows the `process` behind it, and once that has ended, its `log`."""


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def served(*arguments, env=None):
    """Run `serve` or `white` on a free port, and yield its URL."""
    process = await start(*arguments, "--port", 0, env=env)
    announcement = (await asyncio.wait_for(process.stderr.readline(), 60)).decode()
    draining = asyncio.create_task(process.communicate())
    url = Served(announcement.split()[-1])
    url.process = process
    try:
        assert "listening" in announcement, announcement
        yield url
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        url.log = (await draining)[1].decode()


def kickoff_message(agent_url, **config):
    return text_message(json.dumps({"participants": {"agent": agent_url}, "config": config}))


def text_message(text):
    parts = [{"kind": "text", "text": text}]
    return {"message": {"kind": "message", "messageId": uuid.uuid4().hex, "role": "user", "parts": parts}}


def _request(method, params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


async def rpc(url, method, params, headers=None):
    async with httpx.AsyncClient(timeout=600) as client:
        return (await client.post(url, json=_request(method, params), headers=headers)).json()


async def stream(url, method, params, headers=None):
    async with (
        httpx.AsyncClient(timeout=60) as client,
        client.stream("POST", url, json=_request(method, params), headers=headers) as response,
    ):
        async for line in response.aiter_lines():
            if line.startswith("data:"):
                yield json.loads(line[5:])["result"]


def rows_of(task):
    """As the platform collects them: every part that is JSON."""
    rows = []
    for part in (part for artifact in task.get("artifacts", ()) for part in artifact["parts"]):
        with contextlib.suppress(ValueError):
            rows.append(part["data"] if "data" in part else json.loads(part["text"]))
    return rows


async def assess_over_a2a(url, agent_url, **config):
    task = (await rpc(url, "message/send", kickoff_message(agent_url, **config)))["result"]
    assert task["status"]["state"] == "completed", task["status"]
    (row,) = rows_of(task)
    return row
