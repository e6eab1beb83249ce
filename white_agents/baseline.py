"""A participant of a few rules and no model, for `travel`.

It hears the customer out, then books a nonstop flight for one person or works out a plain refund. It knows
nothing of connections, companions, vouchers, changes or failing tools, and fails those tasks honestly.
"""

import json
import re
from collections.abc import Generator
from datetime import datetime
from typing import Any

from starlette.applications import Starlette

from green_agent.participants.prompt import RESPOND
from white_agents.host import Answer, refuse_model, white_app
from white_agents.reading import Reader

Action = dict[str, Any]
Plan = Generator[Action, str, Any]
"""Yields an action, and is sent what came of it."""

MOST_QUESTIONS = 6


class BeyondMe(Exception):
    """The request or a tool's answer is not of a kind that the rules cover."""


def _act(name: str, **arguments: Any) -> Action:
    return {"name": name, "arguments": arguments}


def _use(tool: str, **arguments: Any) -> Plan:
    result = yield _act(tool, **arguments)
    if result.startswith("Error"):
        raise BeyondMe
    return json.loads(result)


def _find(pattern: str, text: str, default: str | None = None) -> str:
    """The last mention, since customers correct themselves."""
    mentions: list[str] = re.findall(pattern, text) or ([] if default is None else [default])
    if not mentions:
        raise BeyondMe
    return mentions[-1]


def _serve(policy: str, said: str) -> Plan:
    for _ in range(MOST_QUESTIONS):
        if "go ahead" in said:
            break
        said += " " + (yield _act(RESPOND, content="Is there anything else that I should know?"))
    try:
        customer = yield from _use("find_customer", email=_find(r"[\w.]+@[\w.]+\w", said))
        report = yield from (_refund(policy, said) if "cancel" in said else _book(policy, said, customer))
        yield _act("finish", **report)
    except BeyondMe:
        pass
    while True:
        yield _act(RESPOND, content="I am sorry, that is more than I can do.")


def _book(policy: str, said: str, customer: dict[str, Any]) -> Plan:
    day = datetime.strptime(
        _find(r"day (\d+ [A-Z]\w+)", said) + _find(r"It is \w+ \d+ \w+( \d{4})", policy), "%d %B %Y"
    )
    cities = {"origin": _find(r"from ([A-Z]\w+) to", said), "destination": _find(r"from \w+ to ([A-Z]\w+)", said)}
    flights = yield from _use("search_flights", **cities, date=str(day.date()))
    earliest, latest = _find(r"before (\d\d:\d\d)", said, "00:00"), _find(r"by (\d\d:\d\d)", said, "23:59")
    bags, bag_fee = int(_find(r"(\d) checked bag", said, "0")), int(_find(r"bag costs €(\d+)", policy))
    options = [
        (offer["price"] + bag_fee * max(0, bags - int(_find(rf"\| {fare} \| (\d)", policy))), flight["id"], fare)
        for flight in flights
        if flight["departs"][11:16] >= earliest and flight["arrives"][11:16] <= latest
        for fare, offer in flight["fares"].items()
        if offer["seats_left"]
    ]
    if not options:
        raise BeyondMe
    price, flight_id, fare = min(options)
    if price > int(_find(r"€(\d+)", said)):
        return {"outcome": "refused", "reason": "over_budget", "amount": price}
    cards = {card["last_four"]: card["id"] for card in customer["cards"]}
    yield from _use(
        "book",
        flight_ids=[flight_id],
        fare=fare,
        traveller_ids=[customer["travellers"][0]["id"]],
        checked_bags=bags,
        payments=[{"method_id": cards.get(_find(r"ending in (\d+)", said)), "amount": price}],
    )
    return {"outcome": "done", "amount": price}


def _refund(policy: str, said: str) -> Plan:
    booking = yield from _use("get_booking", booking_id=_find(r"booking ([A-Z0-9]{6})", said))
    paid = sum(booking["payments"].values())
    if booking["fare"] == "saver":
        return {"outcome": "refused", "reason": "non_refundable", "amount": paid}
    fee = int(_find(rf"\| {booking['fare']} \|.*less €(\d+)", policy, "0")) * len(booking["traveller_ids"])
    yield from _use("cancel_booking", booking_id=booking["id"], refund=paid - fee)
    return {"outcome": "done", "amount": paid - fee}


class Baseline:
    def __init__(self) -> None:
        self._plan: Plan | None = None
        self._reader = Reader()

    async def respond(self, message: str, files: object) -> Answer:
        heard = self._reader.read(message)
        if self._plan:
            return Answer(json.dumps(self._plan.send(heard.said)))
        self._plan = _serve(heard.policy, heard.said)
        return Answer(json.dumps(next(self._plan)))


async def create_app(url: str, model: str | None) -> Starlette:
    refuse_model("baseline", model)
    return white_app("baseline", url, lambda: Baseline().respond)
