"""From agents as the operator names them to URLs, and back again when a run is resumed."""

import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from green_agent.core.errors import BadRequest, one_line
from green_agent.core.run import Entrant, Run
from green_agent.engine.catalogue import participant_app
from green_agent.participants.addresses import parse_url


def as_mapping(agent: str | Mapping[str, str] | None) -> Mapping[Any, str]:
    return {None: agent} if isinstance(agent, str) else dict(agent or {})


def by_role(agents: Mapping[Any, str], roles: Sequence[str]) -> dict[str, str]:
    """The role None is a benchmark's only one."""
    cast = {role or roles[0]: agent for role, agent in agents.items()}
    if len(cast) < len(agents):
        raise BadRequest("Two agents are given for one role.")
    if unknown := [role for role in cast if role not in roles]:
        raise BadRequest(f"Unknown role {one_line(unknown[0], 100)!r}. The benchmark takes: {', '.join(roles)}.")
    return cast


def storable(agents: Mapping[str, str]) -> dict[str, str]:
    """Without the URLs that may hold a secret."""

    def is_plain(agent: str) -> bool:
        url = parse_url(agent)
        return not (url.user or url.password or url.query or url.fragment)

    return {role: agent for role, agent in agents.items() if not _is_url(agent) or is_plain(agent)}


def require_same_entrants(run: Run, entrants: Mapping[str, Entrant]) -> None:
    """Otherwise one row would mix the scores of two agents."""
    for role, then in run.participants.items():
        now = entrants[role]
        if (now.name, now.version) != (then.name, then.version):
            raise BadRequest(
                f"Run {run.run_id} assessed {then.name} {then.version}, but {now.url} is {now.name} {now.version}."
            )


@contextlib.asynccontextmanager
async def hosting_bundled(agents: Mapping[str, str]) -> AsyncIterator[dict[str, str]]:
    """Each role's URL, with the bundled agents among them served on loopback meanwhile."""
    async with contextlib.AsyncExitStack() as stack:
        yield {
            role: agent if _is_url(agent) else await stack.enter_async_context(_hosted(agent))
            for role, agent in agents.items()
        }


def _is_url(agent: str) -> bool:
    return "://" in agent or agent.partition(":")[2].isdigit()


@contextlib.asynccontextmanager
async def _hosted(agent: str) -> AsyncIterator[str]:
    from green_agent import hosting  # The A2A server's imports cost more than a short run.

    with hosting.listen("127.0.0.1", 0) as socket:
        url = hosting.url_of(socket)
        async with hosting.serving(await participant_app(agent, url), socket):
            yield url
