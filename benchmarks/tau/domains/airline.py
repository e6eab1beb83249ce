"""The airline domain. τ² checks the shape of its arguments, takes seats and stores a new cabin; τ does none of that."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import from_json

from benchmarks.tau.domains.calculator import calculate
from benchmarks.tau.domains.flights import Timetable, list_all_airports, search_direct_flight, search_onestop_flight
from benchmarks.tau.domains.rules import (
    Database,
    Domain,
    DomainTools,
    Json,
    Refusal,
    lookup,
    think,
    transfer_to_human_agents,
)
from green_agent import Call, Table

NOW = "2024-05-15T15:00:00"
NEW_RESERVATIONS = ("HATHAT", "HATHAU", "HATHAV")
NEW_CERTIFICATES = ("certificate_3221322", "certificate_3221323", "certificate_3221324")
BAG_FEE = 50
INSURANCE_FEE = 30


class Leg(BaseModel):
    flight_number: str
    date: str


class Passenger(BaseModel):
    first_name: str
    last_name: str
    dob: str


class Payment(BaseModel):
    payment_id: str
    amount: int


class Certificate(BaseModel):
    source: str
    id: str
    amount: float


class Reservation(BaseModel):
    reservation_id: str
    user_id: str
    origin: str
    destination: str
    flight_type: Literal["round_trip", "one_way"]
    cabin: Literal["business", "economy", "basic_economy"]
    flights: list[Json]
    passengers: list[Passenger]
    payment_history: list[Payment]
    created_at: str
    total_baggages: int
    nonfree_baggages: int
    insurance: Literal["yes", "no"]
    status: None = None


class Airline(Timetable):
    users: Table[Json]
    reservations: Table[Json]

    def customers_in(self, words: set[str]) -> list[str]:
        owners = [record["user_id"] for key, record in self.reservations.scan() if key.lower() in words]
        return list(dict.fromkeys(super().customers_in(words) + owners))

    def user(self, user_id: str) -> Json:
        return lookup(self.users, user_id, f"User {user_id} not found", tau="user not found")

    def reservation(self, reservation_id: str, tau: str = "reservation not found") -> Json:
        return lookup(self.reservations, reservation_id, f"Reservation {reservation_id} not found", tau=tau)

    def shaped(self, model: type[BaseModel], record: Json) -> Json:
        return model(**record).model_dump() if self.tau2 else record

    def each_shaped(self, model: type[BaseModel], records: Any) -> Any:
        """τ² lets a list through unchecked if any item is no object."""
        if self.tau2 and all(isinstance(record, dict) for record in records):
            return [self.shaped(model, record) for record in records]
        return records

    def priced(self, leg: Json, cabin: str, passengers: int) -> Json:
        number, date = leg["flight_number"], leg["date"]
        departure = self.departure(number, date)
        if departure["status"] != "available":
            raise Refusal(f"Flight {number} not available on date {date}")
        if departure["available_seats"][cabin] < passengers:
            raise Refusal(f"Not enough seats on flight {number}")
        return self.completed(leg, {**self.flights.peek(number), "price": departure["prices"][cabin]})

    def completed(self, leg: Json, source: Json) -> Json:
        route, price = {"origin": source["origin"], "destination": source["destination"]}, {"price": source["price"]}
        if self.tau2:
            return {"flight_number": leg["flight_number"], **route, "date": leg["date"], **price}
        return leg | price | route

    def charge(self, reservation: Json, payment_id: str, amount: Any) -> None:
        """The payment for a change. A negative amount is a refund."""
        method = lookup(self.user(reservation["user_id"])["payment_methods"], payment_id, "Payment method not found")
        if method["source"] == "certificate":
            raise Refusal("Certificate cannot be used to update reservation")
        if method["source"] == "gift_card":
            if method["amount"] < amount:
                raise Refusal("Gift card balance is not enough")
            method["amount"] -= amount
        if amount != 0:
            reservation["payment_history"].append(self.shaped(Payment, {"payment_id": payment_id, "amount": amount}))


tools = DomainTools()
for _tool in (
    calculate,
    think,
    transfer_to_human_agents,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
):
    tools.reads(_tool)


@tools.reads
def get_user_details(airline: Airline, user_id: str) -> Json:
    return airline.user(user_id)


@tools.reads
def get_reservation_details(airline: Airline, reservation_id: str) -> Json:
    return airline.reservation(reservation_id, tau="user not found")  # Upstream's wording, kept.


@tools.reads
def get_flight_status(airline: Airline, flight_number: str, date: str) -> Any:
    return airline.departure(flight_number, date)["status"]


@tools.writes
def book_reservation(
    airline: Airline,
    user_id: str,
    origin: str,
    destination: str,
    flight_type: str,
    cabin: str,
    flights: list[Json],
    passengers: list[Json],
    payment_methods: list[Json],
    total_baggages: int,
    nonfree_baggages: int,
    insurance: str,
) -> Json:
    flights, passengers = airline.each_shaped(Leg, flights), airline.each_shaped(Passenger, passengers)
    payments = airline.each_shaped(Payment, payment_methods)
    user = airline.user(user_id)
    unused = [key for key in NEW_RESERVATIONS if key not in airline.reservations]
    if not unused and airline.tau2:
        raise Refusal("Too many reservations")
    key = (unused or NEW_RESERVATIONS[-1:])[0]  # Upstream's bug, kept: in τ a fourth overwrites the third.
    draft = {
        "reservation_id": key,
        "user_id": user_id,
        "origin": origin,
        "destination": destination,
        "flight_type": flight_type,
        "cabin": cabin,
        "flights": [],
        "passengers": passengers,
        "payment_history": payments,
        "created_at": NOW,
        "total_baggages": total_baggages,
        "nonfree_baggages": nonfree_baggages,
        "insurance": insurance,
    }
    reservation = airline.shaped(Reservation, draft)
    legs = reservation["flights"] = [airline.priced(leg, cabin, len(passengers)) for leg in flights]
    each = sum(leg["price"] for leg in legs) + INSURANCE_FEE * (insurance == "yes")
    _pay_in_full(user["payment_methods"], payments, each * len(passengers) + BAG_FEE * nonfree_baggages)
    for leg in legs if airline.tau2 else ():
        airline.flights[leg["flight_number"]]["dates"][leg["date"]]["available_seats"][cabin] -= len(passengers)
    airline.reservations[key] = reservation
    user["reservations"].append(key)
    return reservation


def _pay_in_full(methods: Json, payments: list[Json], price: Any) -> None:
    paid = 0
    for payment in payments:
        key, amount = payment["payment_id"], payment["amount"]
        method = lookup(methods, key, f"Payment method {key} not found")
        if method["source"] != "credit_card" and method["amount"] < amount:
            raise Refusal(f"Not enough balance in payment method {key}")
    for payment in payments:
        paid += payment["amount"]
    if paid != price:
        raise Refusal(f"Payment amount does not add up, total price is {price}, but paid {paid}")
    for payment in payments:
        method = methods[payment["payment_id"]]
        if method["source"] == "gift_card":
            method["amount"] -= payment["amount"]
        elif method["source"] == "certificate":
            del methods[payment["payment_id"]]


@tools.writes
def cancel_reservation(airline: Airline, reservation_id: str) -> Json:
    # Upstream's bugs, kept: no seat is freed, and a second cancellation refunds the refunds.
    reservation = airline.reservation(reservation_id)
    history = reservation["payment_history"]
    history += [{"payment_id": entry["payment_id"], "amount": -entry["amount"]} for entry in history]
    reservation["status"] = "cancelled"
    return reservation


@tools.writes
def send_certificate(airline: Airline, user_id: str, amount: int) -> str | None:
    methods = airline.user(user_id)["payment_methods"]
    for key in NEW_CERTIFICATES:
        if key not in methods:
            methods[key] = airline.shaped(Certificate, {"source": "certificate", "amount": amount, "id": key})
            return f"Certificate {key} added to user {user_id} with amount {amount}."
    if airline.tau2:
        raise Refusal("Too many certificates")
    return None  # Upstream's bug, kept: this ends a τ episode as a crash.


@tools.writes
def update_reservation_baggages(
    airline: Airline, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
) -> Json:
    reservation = airline.reservation(reservation_id)
    airline.charge(reservation, payment_id, BAG_FEE * max(0, nonfree_baggages - reservation["nonfree_baggages"]))
    reservation.update(total_baggages=total_baggages, nonfree_baggages=nonfree_baggages)
    return reservation


@tools.writes
def update_reservation_flights(
    airline: Airline, reservation_id: str, cabin: str, flights: list[Json], payment_id: str
) -> Json:
    flights = airline.each_shaped(Leg, flights)
    reservation = airline.reservation(reservation_id)
    held, passengers = reservation["flights"], len(reservation["passengers"])
    legs = []
    for leg in flights:
        same = [old for old in held if old["flight_number"] == leg["flight_number"] and old["date"] == leg["date"]]
        kept = same and cabin == reservation["cabin"]
        legs.append(airline.completed(leg, same[0]) if kept else airline.priced(leg, cabin, passengers))
    difference = sum(leg["price"] for leg in legs) - sum(leg["price"] for leg in held)
    airline.charge(reservation, payment_id, difference * passengers)
    reservation["flights"] = legs
    if airline.tau2:  # Upstream's bug, kept: τ charges for the new cabin and does not store it.
        reservation["cabin"] = cabin
    return reservation


@tools.writes
def update_reservation_passengers(airline: Airline, reservation_id: str, passengers: list[Json]) -> Json:
    passengers = airline.each_shaped(Passenger, passengers)
    reservation = airline.reservation(reservation_id)
    if len(passengers) != len(reservation["passengers"]):
        raise Refusal("Number of passengers does not match")
    reservation["passengers"] = passengers
    return reservation


def _load_tau2(read: Callable[[str], str]) -> Database:
    database: Database = from_json(read("db.json"))
    for reservation in database["reservations"].values():
        reservation["flights"] = [{"flight_number": None} | leg for leg in reservation["flights"]]
        reservation.setdefault("status", None)
    return database


AIRLINE = Domain(
    "airline", Airline, tools, _load_tau2, lambda key: Call(name="get_user_details", arguments={"user_id": key})
)
