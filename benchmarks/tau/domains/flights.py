"""The airline domain's timetable, and its searches."""

from typing import Any

from benchmarks.tau.domains.rules import DomainWorld, Json, Refusal
from green_agent import Table

AIRPORTS = (
    "SFO San Francisco,JFK New York,LAX Los Angeles,ORD Chicago,DFW Dallas,DEN Denver,SEA Seattle,ATL Atlanta,"
    "MIA Miami,BOS Boston,PHX Phoenix,IAH Houston,LAS Las Vegas,MCO Orlando,EWR Newark,CLT Charlotte,"
    "MSP Minneapolis,DTW Detroit,PHL Philadelphia,LGA LaGuardia"
)
DEPARTS, ARRIVES = "scheduled_departure_time_est", "scheduled_arrival_time_est"


class Timetable(DomainWorld):
    flights: Table[Json]

    def departure(self, number: str, date: str) -> Any:
        if number not in self.flights:
            raise Refusal(f"Flight {number} not found")
        if date not in (dates := self.flights.peek(number)["dates"]):
            raise Refusal(f"Flight {number} not found on date {date}")
        return dates[date]

    def route(self, origin: str | None, destination: str | None) -> list[Json]:
        """τ² takes a null for any airport."""
        anywhere = (None,) if self.tau2 else ()
        return [
            flight
            for _, flight in self.flights.scan()
            if origin in (flight["origin"], *anywhere) and destination in (flight["destination"], *anywhere)
        ]

    def offer(self, flight: Json, date: str) -> Json:
        departure = flight["dates"][date]
        if not self.tau2:
            listing = {name: value for name, value in flight.items() if name != "dates"}
            return listing | departure  # type: ignore[no-any-return]
        return {
            **{name: flight[name] for name in ("flight_number", "origin", "destination")},
            "status": "available",
            **{name: flight[name] for name in (DEPARTS, ARRIVES)},
            "date": None,
            **departure,
        }


def _bookable(flight: Json, date: str) -> bool:
    return date in flight["dates"] and flight["dates"][date]["status"] == "available"


def list_all_airports(timetable: Timetable) -> Any:
    cities = {entry[:3]: entry[4:] for entry in AIRPORTS.split(",")}
    return [{"iata": code, "city": city} for code, city in cities.items()] if timetable.tau2 else cities


def search_direct_flight(timetable: Timetable, origin: str, destination: str, date: str) -> list[Json]:
    flights = timetable.route(origin, destination)
    return [timetable.offer(flight, date) for flight in flights if _bookable(flight, date)]


def search_onestop_flight(timetable: Timetable, origin: str, destination: str, date: str) -> list[list[Json]]:
    # Upstream's bugs, kept: times are compared as text, and the next day's number is not padded.
    found = []
    for _, first in timetable.flights.scan():
        if first["origin"] != origin and not (timetable.tau2 and origin is None):
            continue
        if timetable.tau2 and not _bookable(first, date):  # τ reads the date even of a flight that is not on offer.
            continue
        for second in timetable.route(first["destination"], destination):
            onward = f"2024-05-{int(date[-2:]) + 1}" if "+1" in first[ARRIVES] else date
            if second[DEPARTS] >= first[ARRIVES] and _bookable(first, date) and _bookable(second, onward):
                # Upstream's bug, kept: τ shows the first day's seats and prices for a flight of the second.
                shown = timetable.offer(second, onward if timetable.tau2 else date) | {"date": onward}
                found.append([timetable.offer(first, date) | {"date": date}, shown])
    return found
