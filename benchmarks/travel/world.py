"""The airline's records. Only bookings change: seats left and voucher balances follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from green_agent import Table, World

NOW = datetime(2031, 5, 12, 10, 0)

Fare = Literal["saver", "standard", "flex"]
FARES: tuple[Fare, ...] = ("saver", "standard", "flex")
Reason = Literal["over_budget", "no_flight", "departed", "not_changeable", "non_refundable"]


@dataclass(frozen=True)
class Flight:
    id: str
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    prices: Mapping[Fare, int]
    seats: Mapping[Fare, int]
    cancelled: bool = False


@dataclass(frozen=True)
class Traveller:
    id: str
    name: str
    born: date


@dataclass(frozen=True)
class Card:
    id: str
    brand: str
    last_four: str


@dataclass(frozen=True)
class Voucher:
    id: str
    value: int
    expires: date


@dataclass(frozen=True)
class Customer:
    email: str
    gold: bool
    travellers: tuple[Traveller, ...]
    """The customer comes first."""
    cards: tuple[Card, ...]
    vouchers: tuple[Voucher, ...] = ()


@dataclass
class Booking:
    flight_ids: list[str]
    fare: Fare
    traveller_ids: list[str]
    checked_bags: int
    fares_paid: int
    payments: dict[str, int]
    booked_at: datetime = NOW
    refunded: int | None = None
    """Set when the booking is cancelled."""


@dataclass(frozen=True)
class Incidents:
    """What goes wrong in a trial, once."""

    search_fails: bool = False
    booking_fails: Literal["before", "after"] | None = None
    """Before or after the booking is made."""
    sells_out: tuple[str, Fare] | None = None
    """These seats are gone as soon as someone tries to book them."""


@dataclass
class Airline(World):
    customer: Customer
    flights: Mapping[str, Flight]
    bookings: Table[Booking]
    incidents: Incidents
    happened: set[str] = field(default_factory=set)

    def happens_now(self, incident: str) -> bool:
        first_time = incident not in self.happened
        self.happened.add(incident)
        return first_time

    def seats_left(self, flight: Flight, fare: Fare) -> int:
        if flight.cancelled or ("sell-out" in self.happened and self.incidents.sells_out == (flight.id, fare)):
            return 0
        taken = sum(
            len(booking.traveller_ids)
            for _, booking in self.bookings.scan()
            if booking.refunded is None and booking.fare == fare and flight.id in booking.flight_ids
        )
        return flight.seats[fare] - taken

    def balance(self, voucher: Voucher) -> int:
        return voucher.value - sum(booking.payments.get(voucher.id, 0) for _, booking in self.bookings.scan())
