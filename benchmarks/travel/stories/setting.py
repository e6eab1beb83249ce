"""Random people, timetables and bookings to set a story among."""

import dataclasses
import math
import string
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from random import Random

from benchmarks.travel.fares import Trip, bag_fees, fares_total
from benchmarks.travel.world import FARES, NOW, Booking, Card, Customer, Fare, Flight, Traveller
from green_agent import Call, call, require

CITIES = "Amsterdam Berlin Budapest Copenhagen Madrid Milan Oslo Paris Prague Rome Stockholm Vienna Warsaw Zurich"
FIRST_NAMES = "Ada Bruno Chiara Dario Elif Farid Greta Hugo Ines Jonas Kaia Luca Maren Nils Olga Pavel Rosa Samir"
LAST_NAMES = "Alvarez Bergman Costa Dubois Eriksen Fischer Haddad Ivanov Jansen Kowalski Lindqvist Moreau Novak Okafor"


class Setting:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.origin, self.destination, *self.hubs = rng.sample(CITIES.split(), 4)
        self.day = NOW.date() + timedelta(days=rng.randint(6, 40))
        self.flights: dict[str, Flight] = {}
        self.bookings: dict[str, Booking] = {}
        self.customer = self._customer()
        self.card = rng.choice(self.customer.cards)

    def _customer(self) -> Customer:
        """Two adults and three children, of whom one has only just turned 12 and one is about to."""
        rng = self.rng
        last_name, first_names = rng.choice(LAST_NAMES.split()), rng.sample(FIRST_NAMES.split(), 5)
        twelfth_birthday = self.day - timedelta(days=rng.randint(1, 5))
        children = [
            twelfth_birthday.replace(year=twelfth_birthday.year - 12),
            self.day - timedelta(days=rng.randint(3 * 365, 10 * 365)),
            self.day - timedelta(days=12 * 365 - rng.randint(10, 60)),
        ]
        adults = [self.day - timedelta(days=rng.randint(32 * 365, 55 * 365)) for _ in range(2)]
        births = zip(rng.sample(range(100, 1000), 5), first_names, adults + rng.sample(children, 3), strict=True)
        brands = zip(rng.sample(("Visa", "Mastercard"), 2), rng.sample(range(1000, 10_000), 2), strict=True)
        return Customer(
            email=f"{first_names[0]}.{last_name}{rng.randint(10, 99)}@example.com".lower(),
            gold=rng.random() < 0.3,
            travellers=tuple(Traveller(f"T{n}", f"{name} {last_name}", born) for n, name, born in births),
            cards=tuple(Card(f"card_{n}", brand, str(digits)) for n, (brand, digits) in enumerate(brands, 1)),
        )

    def add_flight(self, origin: str, destination: str, departs: datetime, cheapest: int) -> Flight:
        rng = self.rng
        while (flight_id := f"LK{rng.randint(100, 999)}") in self.flights:
            pass
        standard = cheapest + 2 * rng.randint(9, 32)
        prices = cheapest, standard, standard + 2 * rng.randint(15, 50)
        flight = Flight(
            id=flight_id,
            origin=origin,
            destination=destination,
            departs=departs,
            arrives=departs + timedelta(minutes=5 * rng.randint(15, 30)),
            prices=dict(zip(FARES, prices, strict=True)),
            seats={fare: rng.choice((0, 1, 2, 3, 4, 6, 7, 9)) for fare in FARES},
        )
        self.flights[flight_id] = flight
        return flight

    def add_timetable(self, days: Sequence[date], *, nonstops: int, connections: bool) -> None:
        """Prices are even, so that a child's half is whole, and come in few steps, so that some tie."""
        routes = [(self.origin, self.destination, 6, 20, range(96, 260, 12))] * nonstops
        for hub in self.hubs if connections else ():
            routes += [(self.origin, hub, 6, 15, range(40, 110, 6))] * 2
            routes += [(hub, self.destination, 9, 20, range(40, 110, 6))] * 3
        season = 2 * self.rng.randrange(100)  # Or the budget alone would tell the price, and whether to refuse.
        for day in days:
            for origin, destination, first_hour, last_hour, prices in routes:
                clock = time(self.rng.randint(first_hour, last_hour), 5 * self.rng.randrange(12))
                self.add_flight(origin, destination, datetime.combine(day, clock), self.rng.choice(prices) + season)

    def add_booking(self, destination: str, departs: datetime, fare: Fare, passengers: int, age: timedelta) -> str:
        rng = self.rng
        flight = self.add_flight(self.origin, destination, departs, 2 * rng.randint(55, 110))
        self.revise(flight.id, seats={**flight.seats, fare: flight.seats[fare] + passengers})
        travellers, bags = self.customer.travellers[:passengers], rng.randint(0, passengers + 1)
        fares = fares_total([flight], fare, travellers)
        booking_id = "".join(rng.choices(string.ascii_uppercase, k=3) + rng.choices("23456789", k=3))
        payments = {rng.choice(self.customer.cards).id: fares + bag_fees(self.customer, fare, passengers, bags)}
        traveller_ids = sorted(traveller.id for traveller in travellers)
        self.bookings[booking_id] = Booking([flight.id], fare, traveller_ids, bags, fares, payments, NOW - age)
        return booking_id

    def revise(self, flight_id: str, **fields: object) -> None:
        self.flights[flight_id] = dataclasses.replace(self.flights[flight_id], **fields)  # type: ignore[arg-type]

    def trip(self, passengers: int = 1) -> Trip:
        customer, *others = self.customer.travellers
        return Trip(self.origin, self.destination, (self.day,), (customer, *self.rng.sample(others, passengers - 1)))

    def budget(self, price: int, *, too_low: bool) -> int:
        """A round figure a little to one side of the price, so that it does not give the price away."""
        enough, steps = math.ceil(price / 10), self.rng.randrange(4)
        tens = enough - 1 - steps if too_low else enough + steps
        require(tens > 0)
        return 10 * tens

    def identify(self) -> Call:
        return call("find_customer", email=self.customer.email)

    def searches(self, trip: Trip) -> list[Call]:
        cities = [self.origin, *(() if trip.nonstop else self.hubs)]
        served = {flight.origin for flight in self.flights.values()}
        return [call("search_flights", origin=c, date=str(day)) for day in trip.days for c in cities if c in served]
