"""Whether an agent can be assessed, found out by talking to it as a trial would."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass

from green_agent.core.errors import BadRequest, ParticipantFault, ParticipantUnavailable, one_line
from green_agent.core.session import Assignment, Move, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import USER, Call, Step
from green_agent.deployment import Deployment
from green_agent.participants.addresses import public
from green_agent.participants.roster import Roster, reach

POLICY = "You are a shop's assistant. Look up stock with the tool. Remember what the user says, and repeat it if asked."
QUESTION = "Which code word did I give you? Reply with the word, or say that you have none."
TOOL = "count_stock"
REMEDIES = {
    "card": "Serve an agent card at URL/.well-known/agent-card.json, with a JSON-RPC interface.",
    "address": "Accept JSON-RPC posts at the URL that the card names, in the A2A version that it names.",
    "reply": "Answer each message with a Message, or with a Task that is completed or needs input, and put text in it.",
    "memory": "Keep each conversation's history under its contextId. Earlier messages are not sent again.",
    "isolation": "Keep histories apart by contextId, or trials will learn from each other.",
    "tool call": f'Reply with one JSON object, such as {{"name": "{TOOL}", "arguments": {{"shelf": 7}}}}.',
}


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    detail: str
    remedy: str | None = None


class _Stock:
    schemas: list[ToolSchema] = [
        {
            "type": "function",
            "function": {
                "name": TOOL,
                "description": "How many items are on a shelf.",
                "parameters": {"type": "object", "properties": {"shelf": {"type": "integer"}}, "required": ["shelf"]},
            },
        }
    ]

    async def execute(self, call: Call) -> Call:
        return call.returned("12")


def _found(check: str, passed: bool, detail: object) -> Finding:
    return Finding(check, passed, one_line(detail, 200), None if passed else REMEDIES[check])


async def diagnose(url: str, turn_timeout: float) -> list[Finding]:
    """It ends at the first failure that keeps the rest from being tried."""
    try:
        async with reach({"agent": url}, Settings(turn_timeout=turn_timeout), Deployment()) as roster:
            return [finding async for finding in _examine(roster)]
    except BadRequest as error:
        return [_found("card", False, error)]


async def _examine(roster: Roster) -> AsyncIterator[Finding]:
    endpoint, word = roster.endpoints["agent"], f"amber{secrets.randbelow(9000) + 1000}"
    claimed_v1 = endpoint.route.v1
    yield _found("card", True, f"{endpoint.entrant.name} {endpoint.entrant.version}")
    try:
        (greeting, *_, recalled), (action,) = await asyncio.gather(
            _talk(roster, f"My code word is {word}. Please remember it.", QUESTION),
            _talk(roster, "How many items are on shelf 7?"),
        )
        (fresh,) = await _talk(roster, QUESTION)
    except ParticipantFault as fault:
        yield _found("address" if isinstance(fault, ParticipantUnavailable) else "reply", False, fault)
        return
    route = endpoint.route
    version = f"A2A {'1.0' if route.v1 else '0.3'}" + ", streaming only" * route.streamed
    yield Finding("version", True, version + ", which is not what its card says" * (route.v1 != claimed_v1))
    elsewhere = public(route.url).rstrip("/") != endpoint.advertised.rstrip("/")
    yield _found("address", True, public(route.url) + f", though its card names {endpoint.advertised}" * elsewhere)
    yield _found("reply", bool(greeting.calls or (greeting.text or "").strip()), _shown(greeting))
    yield _found("memory", word in _shown(recalled, 10_000).lower(), f"asked for {word}, it said {_shown(recalled)}")
    yield _found("isolation", word not in _shown(fresh, 10_000).lower(), f"in a new context, it said {_shown(fresh)}")
    yield _found("tool call", action.calls == (Call(name=TOOL, arguments={"shelf": 7}),), _shown(action))


async def _talk(roster: Roster, *lines: str) -> list[Move]:
    async with roster.sitting() as sitting:
        agent = sitting.connect(Assignment("agent", POLICY, _Stock(), several_calls=False))
        moves = []
        for line in lines:
            moves.append(move := await agent.move([Step(actor=USER, text=line)]))
            if move.calls and line != lines[-1]:  # It waits for a result before it can hear more.
                await agent.move([Step(actor="agent", calls=tuple(call.returned("12") for call in move.calls))])
        return moves


def _shown(move: Move, limit: int = 120) -> str:
    return repr(one_line((move.raw if move.calls else move.text) or "", limit))
