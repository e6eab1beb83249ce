"""A second solver for `travel`. It shares no code with the first, and reads only what an agent can read."""

import json
import re
from datetime import date, datetime, timedelta

from benchmarks.travel.customer import SCRIPT
from benchmarks.travel.tools import tools
from green_agent import Call

POLICY = SCRIPT.instructions
NOW = datetime.strptime(re.search(r"It is \w+ (.*?)\. ", POLICY)[1], "%d %B %Y, %H:%M")
FARES = {fare: int(bags) for fare, bags in re.findall(r"\| (saver|standard|flex) \| (\d)", POLICY)}


def rule(pattern):
    return int(re.search(pattern, POLICY)[1])


class Solver:
    def __init__(self, story):
        self.said, self.airline = " ".join(story.stages), story.airline()
        self.customer = self.use("find_customer", email=self.last(r"[\w.]+@example\.com"))
        self.gold = self.customer["membership"] == "gold"

    def use(self, name, **arguments):
        while "in time" in (result := tools.run(self.airline, Call(name=name, arguments=arguments)).result):
            pass
        return result if result.startswith("Error") else json.loads(result)

    def last(self, pattern, default=None):
        return (re.findall(pattern, self.said) or [default])[-1]

    def solve(self):
        """The reason for a refusal, if any, and the amount."""
        if not self.customer["booking_ids"]:
            return self.book()
        bookings = [self.use("get_booking", booking_id=key) for key in self.customer["booking_ids"]]
        meant = [b for b in bookings if b["id"] in self.said or b["flights"][0]["destination"] in self.said]
        booking = min(meant, key=lambda b: b["flights"][0]["departs"])
        return self.change(booking) if "move" in self.said else self.cancel(booking)

    def options(self, origin, destination, party):
        """(too early or late, total fares, fare, flight ids) for all that has seats."""
        for words in re.findall(r"\d+ (?:May|June)", self.last(r"\w+day \d+ \w+(?: or \w+day \d+ \w+)?")):
            day = datetime.strptime(f"{words} {NOW.year}", "%d %B %Y").date()
            born_after = day.replace(year=day.year - rule(r"under (\d+)"))
            shares = sum(0.5 if date.fromisoformat(t["born"]) > born_after else 1 for t in party)
            for route in self.routes(origin, destination, str(day)):
                in_time = route[0]["departs"][11:16] >= self.last(r"before (\d\d:\d\d)", "00:00")
                in_time &= route[-1]["arrives"][11:16] <= self.last(r"by (\d\d:\d\d)", "23:59")
                for fare in FARES:
                    if all(flight["fares"][fare]["seats_left"] >= len(party) for flight in route):
                        total = shares * sum(flight["fares"][fare]["price"] for flight in route)
                        yield not in_time, total, fare, [flight["id"] for flight in route]

    def routes(self, origin, destination, day):
        for first in self.use("search_flights", origin=origin, date=day):
            if first["destination"] == destination:
                yield [first]
            elif "nonstop" not in self.said:
                for second in self.use("search_flights", origin=first["destination"], date=day):
                    wait = datetime.fromisoformat(second["departs"]) - datetime.fromisoformat(first["arrives"])
                    if rule(r"least (\d+) minutes") <= wait.total_seconds() / 60 <= 60 * rule(r"most (\d+) hours"):
                        yield [first, second]

    def book(self):
        self_, *others = self.customer["travellers"]
        party = [self_, *(t for t in others if re.search(rf"\b{t['name'].split()[0]}\b", self.said))]
        bags = int(self.last(r"(\d) checked bag", 0)) + ("one more checked bag" in self.said)
        untimely, price, fare, flight_ids = min(
            (untimely, total + rule(r"costs €(\d+)") * max(0, bags - FARES[fare] * len(party) - self.gold), fare, ids)
            for untimely, total, fare, ids in self.options(*self.last(r"from (\w+) to (\w+)"), party)
            if fare != "saver" or "can be changed" not in self.said
        )
        if untimely:
            return "no_flight", price
        if sum(due for key, due in self.payments(price).items() if "card" in key) > int(self.last(r"€(\d+)")):
            return "over_budget", price
        attempt = {"traveller_ids": [t["id"] for t in party], "checked_bags": bags, "payments": []}
        sold_out = "just been sold" in self.use("book", flight_ids=flight_ids, fare=fare, **attempt)
        return self.book() if sold_out else (None, price)

    def payments(self, due):
        shares = {}
        for voucher in sorted(self.customer["vouchers"], key=lambda voucher: voucher["expires"]):
            if voucher["expires"] >= str(NOW.date()):
                shares[voucher["id"]] = min(voucher["balance"], due - sum(shares.values()))
        (card,) = [card["id"] for card in self.customer["cards"] if card["last_four"] == self.last(r"in (\d{4})")]
        return {key: amount for key, amount in {**shares, card: due - sum(shares.values())}.items() if amount}

    def change(self, booking):
        (flight,), paid = booking["flights"], sum(booking["payments"].values())
        if flight["status"] == "departed" or booking["fare"] == "saver":
            return "departed" if flight["status"] == "departed" else "not_changeable", paid
        party = [t for t in self.customer["travellers"] if t["id"] in booking["traveller_ids"]]
        options = self.options(flight["origin"], flight["destination"], party)
        cheapest = min(total for untimely, total, fare, _ in options if not untimely and fare == booking["fare"])
        fee = 0 if self.gold or booking["fare"] == "flex" else rule(r"\| €(\d+) per passenger") * len(party)
        charge = fee + max(0, cheapest - booking["fares_paid"])
        return "over_budget" if charge > int(self.last(r"€(\d+)")) else None, charge

    def cancel(self, booking):
        status, paid = booking["flights"][0]["status"], sum(booking["payments"].values())
        fresh = NOW - datetime.fromisoformat(booking["booked_at"]) <= timedelta(hours=rule(r"last (\d+) hours"))
        if status == "departed":
            return "departed", paid
        if status == "cancelled" or fresh or booking["fare"] == "flex":
            return None, paid
        if booking["fare"] == "saver":
            return "non_refundable", paid
        return None, paid - rule(r"less €(\d+)") * len(booking["traveller_ids"])
