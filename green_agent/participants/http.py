"""The HTTP client that a run's participants share."""

from http.cookiejar import DefaultCookiePolicy
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from green_agent.core.errors import ParticipantFault, one_line

MAX_REPLY_BYTES = 16 * 2**20
# Below the shortest idle timeout in common use (gunicorn's 2 s). A server that closed a connection just
# as we reused it would look like one that crashed.
KEEP_ALIVE_SECONDS = 1.0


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


def _session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        response_class=_Response,
    )


async def _hide_credentials(request: httpx.Request) -> None:
    """httpx has made a header of them by now, and aiohttp refuses to get them both ways."""
    if request.url.userinfo:
        request.url = request.url.copy_with(userinfo=b"")


def open_client() -> httpx.AsyncClient:
    """Deadlines are the caller's, since a timeout for each read would let a slow drip last for ever."""
    client = httpx.AsyncClient(
        # aiohttp verifies certificates with its own context. httpx's would go unused and takes 20 ms to build.
        transport=AiohttpTransport(client=_session, verify=False),
        timeout=httpx.Timeout(None, connect=10),
        headers={"Accept-Encoding": "identity"},
        event_hooks={"request": [_hide_credentials]},
    )
    client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))  # They would link trials.
    return client


def never_connected(error: Exception) -> bool:
    """The transport also reports a connection that broke mid-request as a `ConnectError`."""
    return isinstance(error.__cause__, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)


def cause_of(error: Exception) -> str:
    """In a few words. aiohttp's full text would quote the URL, with any secret in it."""
    cause = getattr(error.__cause__, "os_error", error)
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    if isinstance(error, httpx.TimeoutException):
        return "timed out"
    return one_line(getattr(cause, "message", None) or cause)


async def read_body(response: httpx.Response) -> bytes:
    """The body as it was sent. We ask for no compression, so nothing can unpack to more than the limit."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ParticipantFault(f"the reply is over {MAX_REPLY_BYTES // 2**20} MB")
    return bytes(body)
