"""HTTP to addresses that others chose: what may be dialled, and how much may come back."""

import socket
from collections.abc import AsyncIterator, Collection
from typing import Any

import aiohttp

from green_agent.core.errors import ParticipantFault, one_line
from green_agent.participants import addresses

MAX_REPLY_BYTES = 16 * 2**20
CONNECT_SECONDS = 10
# Below the shortest idle timeout in common use (gunicorn's 2 s). A server that closed a connection just
# as we reused it would look like one that crashed.
KEEP_ALIVE_SECONDS = 1.0


class Refused(PermissionError):
    """We will not dial this address."""


class _Response(aiohttp.ClientResponse):
    async def start(self, connection: Any) -> aiohttp.ClientResponse:
        """uvicorn closes a connection after a crash without saying so. Reused, it would fail another trial."""
        protocol = connection.protocol
        await super().start(connection)
        if self.status >= 500:
            protocol.force_close()
            if self.connection is None:  # The body has arrived, and the connection is back in the pool.
                protocol.close()
        return self


def _open_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Every connection starts here, so no name, spelling or redirect gets round the rule."""
    family, kind, protocol, _, (host, *_) = address
    if addresses.is_link_local(str(host)):
        raise Refused(addresses.LINK_LOCAL)
    return socket.socket(family, kind, protocol)


def open_session(hosts: Collection[str] = (), tokens: addresses.Tokens | None = None) -> aiohttp.ClientSession:
    """If there are any `hosts`, only they are dialled. Deadlines are the caller's: a slow drip beats a read timeout."""

    async def each_hop(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        url = request.url
        if hosts and (reason := addresses.refusal(url, hosts)):
            raise aiohttp.ClientConnectorError(request.connection_key, Refused(reason))
        if token := tokens and tokens.for_url(url):
            request.headers["Authorization"] = f"Bearer {token}"
        return await send(request)

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS, socket_factory=_open_socket),
        cookie_jar=aiohttp.DummyCookieJar(),  # Cookies would link trials.
        timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
        headers={"Accept-Encoding": "identity"},
        auto_decompress=False,
        response_class=_Response,
        middlewares=[each_hop],
    )


def never_connected(error: Exception) -> bool:
    return isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)


def was_refused(error: Exception) -> bool:
    return isinstance(getattr(error, "os_error", None), Refused)


def cause_of(error: Exception) -> str:
    """In a few words. aiohttp's full text would quote the URL, with any secret in it."""
    cause = getattr(error, "os_error", error)
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, aiohttp.TooManyRedirects | aiohttp.RedirectClientError):
        return "its redirects lead nowhere"
    if isinstance(error, aiohttp.ClientResponseError):
        return "the reply is not HTTP"
    return one_line(str(cause).partition("://")[0] or type(cause).__name__)


async def _read_chunks(response: aiohttp.ClientResponse, limit: float) -> AsyncIterator[bytes]:
    """The body as it was sent. Nothing is unpacked, so nothing can grow past the limit."""
    if response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise ParticipantFault("the reply is compressed, though we asked for none that is")
    size = 0
    while chunk := await response.content.readany():
        if (size := size + len(chunk)) > limit:
            raise ParticipantFault(f"the reply is over {limit // 2**20} MB")
        yield chunk


async def read_body(response: aiohttp.ClientResponse) -> bytearray:
    body = bytearray()
    async for chunk in _read_chunks(response, MAX_REPLY_BYTES):
        body += chunk
    return body


async def read_event_data(response: aiohttp.ClientResponse, limit: float) -> AsyncIterator[bytes]:
    """The data of each server-sent event."""
    line, data = bytearray(), bytearray()
    async for chunk in _read_chunks(response, limit):
        *finished, unfinished = chunk.split(b"\n")
        for end in finished:
            line += end
            if line.startswith(b"data:"):
                data += line[5:]
            elif not line.strip() and data.strip():
                yield bytes(data)
                data.clear()
            line.clear()
        line += unfinished
    if data.strip():
        yield bytes(data)
