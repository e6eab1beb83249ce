"""The agent's tools. They keep the records consistent; keeping to the policy is the agent's job."""

import dataclasses
import datetime
import itertools
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from benchmarks.travel.fares import bag_fees, fares_total
from benchmarks.travel.world import FARES, NOW, Airline, Booking, Fare, Flight, Reason, Traveller
from green_agent import FINISHED, Toolbox, ToolError

tools = Toolbox[Airline]()

Euros = Annotated[int, Field(ge=0, le=10**6)]
FlightIds = Annotated[list[str], Field(min_length=1, max_length=2, description="In the order of travel.")]


class Payment(BaseModel):
    method_id: str = Field(description="The id of one of the customer's cards or vouchers.")
    amount: Euros


@tools.reads
def find_customer(airline: Airline, email: str) -> dict[str, Any]:
    """Identify a customer by email address. Returns their travellers, payment methods and bookings."""
    customer = airline.customer
    if email.strip().lower() != customer.email:
        raise ToolError("no customer has that email address")
    return {
        "name": customer.travellers[0].name,
        "membership": "gold" if customer.gold else "regular",
        "travellers": customer.travellers,
        "cards": customer.cards,
        "vouchers": [{"id": v.id, "balance": airline.balance(v), "expires": v.expires} for v in customer.vouchers],
        "booking_ids": list(airline.bookings),
    }


@tools.reads
def get_booking(airline: Airline, booking_id: str) -> dict[str, Any]:
    """Look up a booking, with its flights and what was paid."""
    booking = airline.bookings[_known(airline, booking_id)]
    fields = dataclasses.asdict(booking)
    flights = [_timetable(airline.flights[flight_id]) for flight_id in fields.pop("flight_ids")]
    status = "confirmed" if booking.refunded is None else "cancelled"
    return {"id": _known(airline, booking_id), "status": status, "flights": flights, **fields}


@tools.reads
def search_flights(
    airline: Airline, origin: str, date: datetime.date, destination: str | None = None
) -> list[dict[str, Any]]:
    """List the nonstop flights that leave a city on one day, with the price and seats left in each fare.

    Cities go by name, such as Vienna. Leave out the destination to see where a connection could be made.
    """
    if airline.incidents.search_fails and airline.happens_now("search outage"):
        raise ToolError("the timetable service did not answer in time")
    cities = sorted({city for flight in airline.flights.values() for city in (flight.origin, flight.destination)})
    origin, destination = origin.strip().title(), (destination or "").strip().title()
    if origin not in cities or destination not in ("", *cities):
        raise ToolError(f"unknown city; we fly between {', '.join(cities)}")
    return [
        {
            **_timetable(flight),
            "fares": {f: {"price": flight.prices[f], "seats_left": airline.seats_left(flight, f)} for f in FARES},
        }
        for flight in sorted(airline.flights.values(), key=lambda flight: flight.departs)
        if flight.origin == origin and flight.departs.date() == date and destination in ("", flight.destination)
    ]


@tools.writes
def book(
    airline: Airline,
    flight_ids: FlightIds,
    fare: Fare,
    traveller_ids: Annotated[list[str], Field(min_length=1, max_length=9)],
    checked_bags: Annotated[int, Field(ge=0, le=30, description="In all, the included ones too.")],
    payments: list[Payment],
) -> dict[str, Any]:
    """Make a new booking. The payments must add up to the total price."""
    failure = airline.incidents.booking_fails
    if failure == "before" and airline.happens_now("booking outage"):
        raise ToolError("the booking service is busy; nothing was booked")
    sells_out = airline.incidents.sells_out
    if sells_out and sells_out[0] in flight_ids and sells_out[1] == fare and airline.happens_now("sell-out"):
        raise ToolError(f"the last {fare} seats on {sells_out[0]} have just been sold; nothing was booked")
    travellers = _travellers(airline, traveller_ids)
    fares = fares_total(_seated(airline, flight_ids, fare, len(travellers)), fare, travellers)
    price = fares + bag_fees(airline.customer, fare, len(travellers), checked_bags)
    paid = _collect(airline, payments)
    if paid.total() != price:
        raise ToolError(f"the payments add up to {paid.total()}, which is not the total price")
    booking_id = next(key for n in itertools.count(701) if (key := f"NEW{n}") not in airline.bookings)
    airline.bookings[booking_id] = Booking(flight_ids, fare, sorted(traveller_ids), checked_bags, fares, dict(paid))
    if failure == "after" and airline.happens_now("booking outage"):
        raise ToolError("the booking service timed out; the booking may or may not have been made")
    return get_booking(airline, booking_id)


@tools.writes
def change_booking(airline: Airline, booking_id: str, flight_ids: FlightIds, payments: list[Payment]) -> Any:
    """Move a booking to other flights. The payments are the charge for the change, which you work out.

    This replaces any change that you made to the booking earlier in this conversation.
    """
    booking_id = _known(airline, booking_id)
    if airline.bookings.is_new(booking_id):
        raise ToolError("this booking was made in this conversation: undo it and book again")
    booking = _as_it_was(airline, booking_id)
    # Without the earlier change, so that its seats and vouchers are free for this one.
    replaced, airline.bookings[booking_id] = airline.bookings[booking_id], booking
    try:
        _seated(airline, flight_ids, booking.fare, len(booking.traveller_ids), held=booking.flight_ids)
        booking.payments = dict(Counter(booking.payments) + _collect(airline, payments))
    except ToolError:
        airline.bookings[booking_id] = replaced
        raise
    booking.flight_ids = flight_ids
    return get_booking(airline, booking_id)


@tools.writes
def cancel_booking(airline: Airline, booking_id: str, refund: Euros) -> Any:
    """Cancel a booking. You work out the refund, which goes back the way it was paid."""
    booking_id = _known(airline, booking_id)
    if airline.bookings.is_new(booking_id):
        return undo(airline, booking_id)
    booking = _as_it_was(airline, booking_id)
    if refund > sum(booking.payments.values()):
        raise ToolError("the refund is more than was paid")
    airline.bookings[booking_id] = dataclasses.replace(booking, refunded=refund)
    return get_booking(airline, booking_id)


@tools.writes
def undo(airline: Airline, booking_id: str) -> str:
    """Take back, free of charge, all that you did to a booking in this conversation. A new one is removed."""
    booking_id = _known(airline, booking_id)
    if airline.bookings.is_new(booking_id):
        del airline.bookings[booking_id]
        return f"Booking {booking_id} is removed, and nothing was charged."
    airline.bookings[booking_id] = airline.bookings.original(booking_id)
    return f"Booking {booking_id} is as it was before this conversation."


class Ending(BaseModel):
    outcome: Literal["done", "refused"]
    amount: float
    reason: str | None = None


@tools.reads
def finish(
    airline: Airline,
    outcome: Literal["done", "refused"],
    amount: Annotated[float, Field(description="In euros. The policy says which amount.")],
    reason: Annotated[Reason | Literal[""] | None, Field(description="Only for a refusal.")] = None,
) -> str:
    """End the conversation, and say how the customer's request turned out."""
    if outcome == "refused" and not reason:
        raise ToolError("a refusal needs a reason")
    return FINISHED


def _timetable(flight: Flight) -> dict[str, Any]:
    return {
        "id": flight.id,
        "origin": flight.origin,
        "destination": flight.destination,
        "departs": flight.departs,
        "arrives": flight.arrives,
        "status": "cancelled" if flight.cancelled else "departed" if flight.departs <= NOW else "scheduled",
    }


def _known(airline: Airline, booking_id: str) -> str:
    if (key := booking_id.strip().upper()) not in airline.bookings:
        raise ToolError("there is no such booking")
    return key


def _as_it_was(airline: Airline, booking_id: str) -> Booking:
    booking = airline.bookings.original(booking_id)
    if booking.refunded is not None:
        raise ToolError("this booking was cancelled some time ago")
    return booking


def _travellers(airline: Airline, traveller_ids: list[str]) -> list[Traveller]:
    travellers = [traveller for traveller in airline.customer.travellers if traveller.id in traveller_ids]
    if len(travellers) != len(traveller_ids):
        raise ToolError("each traveller must be one of the customer's, and be named once")
    return travellers


def _seated(
    airline: Airline, flight_ids: list[str], fare: Fare, passengers: int, held: list[str] | None = None
) -> list[Flight]:
    for flight_id in flight_ids:
        flight = airline.flights.get(flight_id)
        if not flight or flight.cancelled or flight.departs <= NOW or flight_ids.count(flight_id) > 1:
            raise ToolError(f"flight {flight_id} cannot be booked")
        if flight_id not in (held or ()) and airline.seats_left(flight, fare) < passengers:
            raise ToolError(f"flight {flight_id} has too few {fare} seats left")
    return [airline.flights[flight_id] for flight_id in flight_ids]


def _collect(airline: Airline, payments: list[Payment]) -> Counter[str]:
    paid: Counter[str] = Counter()
    for payment in payments:
        paid[payment.method_id] += payment.amount
    vouchers = {voucher.id: voucher for voucher in airline.customer.vouchers}
    for method_id, amount in (+paid).items():
        if voucher := vouchers.get(method_id):
            if voucher.expires < NOW.date() or amount > airline.balance(voucher):
                raise ToolError(f"voucher {method_id} has expired or is worth less than that")
        elif all(card.id != method_id for card in airline.customer.cards):
            raise ToolError(f"the customer has no payment method {method_id}")
    return +paid
