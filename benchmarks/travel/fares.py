"""The policy's arithmetic: what a journey costs, and which journeys meet a customer's requirements."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta

from benchmarks.travel.world import FARES, NOW, Booking, Customer, Fare, Flight, Reason, Traveller

INCLUDED_BAGS = {"saver": 0, "standard": 1, "flex": 2}
BAG_FEE = 35
CHANGE_FEE = 40
CANCELLATION_FEE = 60
ADULT_AGE = 12
SHORTEST_LAYOVER = timedelta(minutes=45)
LONGEST_LAYOVER = timedelta(hours=4)
GRACE_PERIOD = timedelta(hours=24)

Journey = Sequence[Flight]


@dataclass(frozen=True)
class Trip:
    """What a customer requires."""

    origin: str
    destination: str
    days: tuple[date, ...]
    travellers: tuple[Traveller, ...]
    bags: int = 0
    leave_from: time | None = None
    arrive_by: time | None = None
    nonstop: bool = False
    fares: tuple[Fare, ...] = FARES


@dataclass(frozen=True)
class Quote:
    flight_ids: tuple[str, ...]
    fare: Fare
    price: int


def fares_total(journey: Journey, fare: Fare, travellers: Sequence[Traveller]) -> int:
    adult_fare = sum(flight.prices[fare] for flight in journey)
    day = journey[0].departs.date()
    return sum(adult_fare // 2 if _age(traveller, day) < ADULT_AGE else adult_fare for traveller in travellers)


def bag_fees(customer: Customer, fare: Fare, passengers: int, bags: int) -> int:
    return BAG_FEE * max(0, bags - INCLUDED_BAGS[fare] * passengers - customer.gold)


def journeys(flights: Collection[Flight], trip: Trip) -> Iterator[Journey]:
    """Every way between the two cities on the right days, however bad its times or its connection."""
    for first in flights:
        if first.origin != trip.origin or first.departs.date() not in trip.days:
            continue
        if first.destination == trip.destination:
            yield (first,)
        for second in flights:
            joins = (second.origin, second.destination) == (first.destination, trip.destination)
            if joins and second.departs.date() == first.departs.date():
                yield first, second


def quotes(flights: Collection[Flight], customer: Customer, trip: Trip) -> list[Quote]:
    """Everything that meets the requirements, cheapest first."""
    passengers = len(trip.travellers)
    found = [
        Quote(
            tuple(flight.id for flight in journey),
            fare,
            fares_total(journey, fare, trip.travellers) + bag_fees(customer, fare, passengers, trip.bags),
        )
        for journey in journeys(flights, trip)
        if _suits(journey, trip)
        for fare in trip.fares
        if all(flight.seats[fare] >= passengers for flight in journey)
    ]
    return sorted(found, key=lambda quote: quote.price)


def change_charge(customer: Customer, booking: Booking, new_fares: int) -> int:
    fee = 0 if customer.gold or booking.fare == "flex" else CHANGE_FEE * len(booking.traveller_ids)
    return fee + max(0, new_fares - booking.fares_paid)


def refund(booking: Booking, journey: Journey) -> int | Reason:
    paid = sum(booking.payments.values())
    if any(flight.cancelled for flight in journey):
        return paid
    if journey[0].departs <= NOW:
        return "departed"
    if NOW - booking.booked_at <= GRACE_PERIOD or booking.fare == "flex":
        return paid
    return "non_refundable" if booking.fare == "saver" else paid - CANCELLATION_FEE * len(booking.traveller_ids)


def _suits(journey: Journey, trip: Trip) -> bool:
    first, last = journey[0], journey[-1]
    connects = not trip.nonstop and SHORTEST_LAYOVER <= last.departs - first.arrives <= LONGEST_LAYOVER
    return (
        (first is last or connects)
        and not any(flight.cancelled for flight in journey)
        and first.departs.time() >= (trip.leave_from or time.min)
        and last.arrives.time() <= (trip.arrive_by or time.max)
    )


def _age(traveller: Traveller, day: date) -> int:
    born = traveller.born
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))
