"""A generated task: its world, what the customer says, and its key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from benchmarks.travel.fares import Quote
from benchmarks.travel.tools import tools
from benchmarks.travel.world import Airline, Booking, Customer, Flight, Incidents, Reason
from green_agent import Call, Changes, Table, call


@dataclass(frozen=True, kw_only=True)
class Story:
    customer: Customer
    flights: Mapping[str, Flight]
    bookings: Mapping[str, Booking] = field(default_factory=dict)
    incidents: Incidents = Incidents()  # noqa: RUF009 (frozen)
    stages: tuple[str, ...]
    """What the customer says, one message after another."""

    groundwork: tuple[Call, ...]
    """The reference solution's look-ups and failed attempts."""
    solutions: tuple[Call, ...] = ()
    """Each write that serves the request. There are several where options tie, and none for a refusal."""
    refusal: Reason | None = None
    amount: int
    suitable: tuple[Quote, ...] = ()
    """Every new booking that meets the requirements, at any price."""

    def airline(self, incidents: Incidents | None = None) -> Airline:
        return Airline(self.customer, self.flights, Table(self.bookings), incidents or self.incidents)

    @property
    def reference(self) -> tuple[Call, ...]:
        outcome = {"outcome": "refused", "reason": self.refusal} if self.refusal else {"outcome": "done"}
        return *self.groundwork, *self.solutions[:1], call("finish", **outcome, amount=self.amount)

    @cached_property
    def valid_endings(self) -> list[Changes]:
        """Found by running each solution through the tools, which also proves the task solvable."""
        endings = []
        for solution in self.solutions:
            airline = self.airline(Incidents(sells_out=self.incidents.sells_out))
            if (done := tools.run(airline, solution)).error:
                raise AssertionError(f"The key does not work: {done.result}")
            endings.append(booking_changes(airline))
        return endings or [{}]


def booking_changes(airline: Airline) -> Changes:
    """A new booking's id depends on what was undone before it, so new ones go by their order instead."""
    changes: Changes = {}
    made = 0
    for path, value in airline.changes().items():
        if airline.bookings.is_new(path[1]):
            made += 1
            chosen = ("flight_ids", "fare", "traveller_ids", "checked_bags", "payments")
            changes |= {("bookings", f"new {made}", name): value[name] for name in chosen}
        else:
            changes[path] = value
    return changes
