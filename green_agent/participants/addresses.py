"""Which addresses may be dialled, and which of them get a token."""

import ipaddress
import re
from collections.abc import Collection

from yarl import URL

from green_agent.core.errors import BadRequest, one_line
from green_agent.environment import Environment

TOKENS_VARIABLE = "GREEN_AGENT_PARTICIPANT_TOKENS"
LINK_LOCAL = "link-local addresses are refused"
_AWS_METADATA_V6 = ipaddress.ip_address("fd00:ec2::254")


def parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        shown = one_line(text.rpartition("@")[2].partition("?")[0], 100)
        raise BadRequest(f"{shown!r} is not a valid http:// or https:// URL.")
    return url


def public(url: URL) -> str:
    """Without the parts that may hold a secret."""
    return str(url.with_user(None).with_query(None).with_fragment(None))


def _ip(host: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address((host or "").strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_link_local(host: str | None) -> bool:
    """Clouds hand out their credentials at such addresses. A name is judged once it is resolved, in `http`."""
    address = _ip(host)
    return address is not None and (address.is_link_local or address == _AWS_METADATA_V6)


def refusal(url: URL, hosts: Collection[str] = ()) -> str | None:
    """Why this address may not be dialled. If there are any `hosts`, each `HOST` or `HOST:PORT`, only those may."""
    if is_link_local(url.host):
        return LINK_LOCAL
    names = url.host, url.host_subcomponent, f"{url.host_subcomponent}:{url.port}"
    if hosts and not any(host.lower() in names for host in hosts):
        return f"{url.host} is not among the hosts that the operator allows"
    return None


def require_allowed(address: str, hosts: Collection[str] = ()) -> None:
    url = parse_url(address)
    if reason := refusal(url, hosts):
        raise BadRequest(f"Cannot call {public(url)}: {reason}.")


def is_wildcard(host: str | None) -> bool:
    address = _ip(host)
    return address is not None and address.is_unspecified


def is_this_machine(host: str | None) -> bool:
    address = _ip(host)
    return address.is_loopback or address.is_unspecified if address else host == "localhost"


def is_under(url: URL, base: URL) -> bool:
    same_origin = (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)
    return same_origin and f"{url.raw_path}/".startswith(base.raw_path.rstrip("/") + "/") and ".." not in url.path


class Tokens:
    """The operator's bearer tokens, each for one URL and the paths under it."""

    def __init__(self) -> None:
        setting = Environment().participant_tokens
        self._by_url: dict[URL, str] = {}
        entries = setting.get_secret_value().replace(",", " ").split() if setting else []
        for number, entry in enumerate(entries, 1):
            if not (match := re.fullmatch(r"(https?://[^=?]+)=([!-~]+)", entry, re.IGNORECASE)):
                raise BadRequest(f"Entry {number} of {TOKENS_VARIABLE} is not of the form http://HOST/PATH=TOKEN.")
            self.add(match[1], match[2])

    def add(self, url: str, token: str) -> None:
        self._by_url.setdefault(parse_url(url), token)

    def for_url(self, url: URL) -> str | None:
        bases = [base for base in self._by_url if is_under(url, base)]
        return self._by_url[max(bases, key=lambda base: len(base.path))] if bases else None


def remedy_for(status: int | None) -> str:
    return f" (a bearer token goes in {TOKENS_VARIABLE})" if status == 401 else ""
