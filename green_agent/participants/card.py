"""Finding out from an agent's card who it is, where it listens and which A2A it speaks."""

import asyncio
import ipaddress
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from green_agent.core.errors import BadRequest, ParticipantFault, one_line
from green_agent.core.run import Entrant
from green_agent.participants.http import cause_of, read_body

CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
CARD_TIMEOUT = 10


class _Lenient(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Interface(_Lenient):
    url: str
    protocol_binding: str = "JSONRPC"
    protocol_version: str = "1.0"


class _OldInterface(_Lenient):
    url: str
    transport: str


class _Card(_Lenient):
    name: str
    version: str | None = None
    supported_interfaces: list[_Interface] | None = None
    url: str | None = None
    preferred_transport: str | None = None
    additional_interfaces: list[_OldInterface] | None = None

    def json_rpc(self) -> tuple[str, bool] | None:
        """The JSON-RPC address, and whether it speaks 1.0."""
        offers = [(i.url, i.protocol_binding, i.protocol_version) for i in self.supported_interfaces or ()]
        if self.url:
            offers.append((self.url, self.preferred_transport or "JSONRPC", "0.3"))
        offers += [(i.url, i.transport, "0.3") for i in self.additional_interfaces or ()]
        usable = [(url, not version.startswith("0.")) for url, via, version in offers if via.upper() == "JSONRPC"]
        return usable[0] if usable else None


@dataclass
class Endpoint:
    url: httpx.URL
    speaks_v1: bool
    entrant: Entrant
    has_answered: bool = False


def public(url: httpx.URL) -> str:
    """Without the parts that may hold a secret."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None))


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise BadRequest(f"{one_line(text.rpartition('@')[2], 100)!r} is not a valid http:// or https:// URL.")
    return url


async def discover(client: httpx.AsyncClient, address: str) -> Endpoint:
    given = parse_url(address)
    for path in CARD_PATHS:
        if given.path.endswith(path):
            given = given.copy_with(path=given.path.removesuffix(path))
    shown = public(given)
    try:
        async with asyncio.timeout(CARD_TIMEOUT):
            card = await _fetch_card(client, given)
    except TimeoutError:
        raise BadRequest(f"No agent answers at {shown}: no card within {CARD_TIMEOUT} s.") from None
    except Exception as error:
        raise BadRequest(f"No agent answers at {shown}: {cause_of(error)}.") from None
    if not (interface := card.json_rpc()):
        raise BadRequest(f"The agent at {shown} offers no JSON-RPC interface in its card.")
    advertised, speaks_v1 = interface
    entrant = Entrant(url=shown, name=one_line(card.name, 100), version=one_line(card.version or "", 100))
    return Endpoint(_dial(given, advertised), speaks_v1, entrant)


async def _fetch_card(client: httpx.AsyncClient, base: httpx.URL) -> _Card:
    for path in CARD_PATHS:
        url = base.copy_with(path=base.path.rstrip("/") + path)
        async with client.stream("GET", url, follow_redirects=True) as response:
            if response.is_success:
                try:
                    return _Card.model_validate_json(await read_body(response))
                except ValidationError:
                    raise ParticipantFault(f"{path} is not an agent card") from None
    raise ParticipantFault(f"HTTP {response.status_code} for its card")


def _dial(given: httpx.URL, advertised: str) -> httpx.URL:
    """Where to send messages. Cards often name an address that is right only inside their own container."""
    try:
        url = parse_url(str(given.join(advertised)))
    except (BadRequest, httpx.InvalidURL):
        return given
    if url.host != given.host and not _is_local(url.host):
        return url
    return given if url.path == "/" else given.copy_with(path=url.path)


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
