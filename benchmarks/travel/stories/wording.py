"""How customers put things. A request that must be refused is worded just like one that must be served."""

from collections.abc import Sequence
from datetime import date
from random import Random

from benchmarks.travel.fares import Trip
from benchmarks.travel.world import FARES, Card, Customer


def day(when: date) -> str:
    weekday = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")[when.weekday()]
    month = {5: "May", 6: "June"}[when.month]  # Not strftime, whose names follow the machine's locale.
    return f"{weekday} {when.day} {month}"


def days(trip: Trip) -> str:
    return " or ".join(map(day, trip.days))


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def say(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def email(rng: Random, customer: Customer) -> str:
    opening = rng.choice(("My email address is", "My account is under", "You can find me under"))
    return f"{opening} {customer.email}."


def request(rng: Random, trip: Trip) -> str:
    opening = rng.choice(("Hello, I'd like to fly", "Hi, please book a one-way trip", "Good morning. I need to get"))
    return f"{opening} from {trip.origin} to {trip.destination} on {days(trip)}, as cheaply as possible."


def party(rng: Random, trip: Trip) -> str:
    companions = [traveller.name.split()[0] for traveller in trip.travellers[1:]]
    if not companions:
        return rng.choice(("It's just me.", "I'm travelling alone."))
    return f"I'm travelling with {listed(companions)}; you should have their details on my account."


def bags(rng: Random, trip: Trip) -> str:
    if not trip.bags:
        return rng.choice(("No checked bags, only hand luggage.", "There's no luggage to check in."))
    count = f"{trip.bags} checked bag{'s' * (trip.bags > 1)}"
    return rng.choice((f"There will be {count} in all.", f"Please allow for {count} in total."))


def requirements(rng: Random, trip: Trip) -> str:
    sentences = []
    if leave := trip.leave_from:
        sentences.append(
            rng.choice((f"I can't leave before {leave:%H:%M}.", f"Please, no departure before {leave:%H:%M}."))
        )
    if arrive := trip.arrive_by:
        sentences.append(
            rng.choice((f"I have to land by {arrive:%H:%M}.", f"I need to arrive by {arrive:%H:%M} at the latest."))
        )
    sentences.append("It has to be a nonstop flight." if trip.nonstop else "I don't mind changing planes.")
    return say(*sentences)


def flexibility(trip: Trip) -> str:
    return "" if trip.fares == FARES else "My plans may shift, so the ticket has to be one that can be changed."


def card(payment_card: Card) -> str:
    return f"my {payment_card.brand} ending in {payment_card.last_four}"


def payment(rng: Random, payment_card: Card, budget: int) -> str:
    limit = rng.choice((f"I won't pay more than €{budget} in all", f"My limit is €{budget} in all"))
    return (
        f"Put it on {card(payment_card)}. {limit}; if it can't be done for that, leave it and tell me the best price."
    )
