"""Finding out from an agent's card who it is, where it listens and which A2A it speaks."""

import asyncio
import contextlib
from dataclasses import dataclass

import aiohttp
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from yarl import URL

from green_agent.core.errors import BadRequest, ParticipantFault, one_line
from green_agent.core.run import Entrant
from green_agent.core.well_known import CARD_PATHS
from green_agent.participants.addresses import (
    is_link_local,
    is_this_machine,
    is_under,
    parse_url,
    public,
    remedy_for,
    require_allowed,
)
from green_agent.participants.http import cause_of, read_body

CARD_TIMEOUT = 10
MAX_CARD_BYTES = 2**20


class _Lenient(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Interface(_Lenient):
    url: str
    protocol_binding: str = "JSONRPC"
    protocol_version: str = "1.0"


class _OldInterface(_Lenient):
    url: str
    transport: str


class _Capabilities(_Lenient):
    streaming: bool | None = None


class _Card(_Lenient):
    name: str
    capabilities: _Capabilities | None = None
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


@dataclass(frozen=True, slots=True)
class Route:
    """One way to get a message to an agent."""

    url: URL
    v1: bool
    streamed: bool = False


@dataclass
class Endpoint:
    routes: list[Route]
    """The likeliest first. Cards are often wrong, so the first reply decides, and only its route stays."""
    entrant: Entrant
    advertised: str
    given: URL
    token: str | None = None
    settled: bool = False
    has_answered: bool = False

    @property
    def route(self) -> Route:
        return self.routes[0]

    def is_known(self, route: Route) -> bool:
        return self.settled and route == self.route

    def without_secrets(self, text: str) -> str:
        """An agent's error may quote the request."""
        url = self.route.url
        for secret in (self.token, url.password, *url.query.values()):
            text = text.replace(secret, "***") if secret and len(secret) > 3 else text
        return text


async def discover(session: aiohttp.ClientSession, address: str) -> Endpoint:
    require_allowed(address)
    given = parse_url(address)
    for path in CARD_PATHS:
        if given.path.endswith(path):
            given = _at(given, given.raw_path.removesuffix(path))
    shown = public(given)
    try:
        async with asyncio.timeout(CARD_TIMEOUT):
            card = await _fetch_card(session, given)
    except TimeoutError:
        raise BadRequest(f"No agent answers at {shown}: no card within {CARD_TIMEOUT} s.") from None
    except Exception as error:
        cause = error if isinstance(error, ParticipantFault) else cause_of(error)
        raise BadRequest(f"No agent answers at {shown}: {cause}.") from None
    if not (interface := card.json_rpc()):
        raise BadRequest(f"The agent at {shown} offers no JSON-RPC interface in its card.")
    advertised, v1 = given, interface[1]
    with contextlib.suppress(BadRequest, ValueError):
        advertised = parse_url(str(given.join(URL(interface[0]))))
    if is_link_local(advertised.host):
        raise BadRequest(f"The card at {shown} names a link-local address, and those are refused.")
    ways = (False, True) if card.capabilities and card.capabilities.streaming else (False,)
    routes = [Route(url, v, way) for url in _doors(given, advertised) for v in (v1, not v1) for way in ways]
    entrant = Entrant(url=shown, name=one_line(card.name, 100), version=one_line(card.version or "", 100))
    return Endpoint(routes, entrant, public(advertised), given)


async def has_card(session: aiohttp.ClientSession, endpoint: Endpoint) -> bool:
    try:
        return bool(await _fetch_card(session, endpoint.given))
    except (aiohttp.ClientError, OSError, ParticipantFault):
        return False


async def _fetch_card(session: aiohttp.ClientSession, base: URL) -> _Card:
    complaints = []
    for path in CARD_PATHS:
        async with session.get(_at(base, base.raw_path.rstrip("/") + path)) as response:
            if not response.ok:
                complaints.append(f"HTTP {response.status} for its card{remedy_for(response.status)}")
            elif len(body := await read_body(response)) > MAX_CARD_BYTES:
                raise ParticipantFault(f"its card is over {MAX_CARD_BYTES // 2**20} MB")
            else:
                with contextlib.suppress(ValidationError):
                    return _Card.model_validate_json(body)
                complaints.insert(0, f"{path} is not an agent card")
    raise ParticipantFault(complaints[0])


def _doors(given: URL, advertised: URL) -> list[URL]:
    """The given host comes first, since cards often name an address that is right only inside their container."""
    own, card = given.raw_path, advertised.raw_path
    if card == "/":
        paths = [own]
    elif is_under(_at(given, card), given) or is_under(advertised, _at(given, "/")):
        paths = [card, own]
    else:
        paths = [own.rstrip("/") + card, card, own]  # A proxy may have put its own path in front.
    doors = [_at(given, path) for path in dict.fromkeys(paths)]
    tried = card in paths and is_under(advertised, _at(given, "/"))
    its_own_loopback = advertised.host != given.host and is_this_machine(advertised.host)
    return doors if tried or its_own_loopback else [*doors, advertised]


def _at(url: URL, path: str) -> URL:
    return url.with_path(path, encoded=True, keep_query=True)
