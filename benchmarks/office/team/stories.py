"""The families of `office/team`: questions of several hops over a quarter's support tickets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from benchmarks.office.team.tools import Issue, Month, Region, count_tickets, list_tickets
from benchmarks.office.world import Office, Records, Route, Ticket, file_under, staffed
from green_agent import EASY, HARD, Call, Draw, Families, call, require

MONTHS, REGIONS, ISSUES = get_args(Month), get_args(Region), get_args(Issue)
TICKETS = 300


@dataclass(frozen=True)
class Story:
    records: Records
    request: str
    givens: Sequence[str]
    """What only the synthesizer knows, and the analyzer needs."""
    queries: Sequence[Call]
    issue: str
    figure: int

    @property
    def owner(self) -> str:
        route = self.records.routes[self.issue]
        return route.deputy if route.owner_is_away else route.owner


class Quarter:
    """The tickets, and the region that a request is about: named outright, or to be found first."""

    def __init__(self, draw: Draw) -> None:
        rng, self.level, self.records = draw.rng, draw.level, staffed(draw.rng)
        self.office, self.queries, self.month = Office(self.records), list[Call](), rng.choice(MONTHS[1:])
        for _ in range(TICKETS):
            ticket = Ticket(rng.choice(MONTHS), rng.choice(REGIONS), rng.choice(ISSUES), rng.randrange(1, 30))
            file_under(self.records.tickets, "T-", ticket, rng)
        for issue in ISSUES:
            owner, deputy = (self.records.people[key].name for key in rng.sample(self.records.colleagues, 2))
            self.records.routes[issue] = Route(owner, self.level == HARD and rng.random() < 0.6, deputy)
        if self.level == EASY:
            self.region = rng.choice(REGIONS)
            self.place, self.givens = f"the {self.region} region", [self.region, self.month]
        else:
            self.region = _largest(self.totals("tickets", group_by="region", month=self.month))
            self.place, self.givens = "the region that had the most tickets that month", [self.month]

    def totals(self, measure: str, **query: Any) -> dict[str, int]:
        self.queries.append(call("count_tickets", **query))
        return {group: sums[measure] for group, sums in count_tickets(self.office, **query).items()}

    def by_issue(self, measure: str, month: str | None) -> dict[str, int]:
        return dict.fromkeys(ISSUES, 0) | self.totals(measure, group_by="issue", region=self.region, month=month)

    def story(self, question: str, issue: str, figure: int) -> Story:
        owner = " Assign it to whoever is responsible for that issue" + ", or to their deputy if they are away" * (
            self.level == HARD
        )
        return Story(
            self.records, f"{question}{owner}.", self.givens, [*self.queries, call("get_routing")], issue, figure
        )


def _largest(totals: Mapping[str, int]) -> str:
    first, second, *_ = sorted(totals, key=totals.__getitem__, reverse=True)
    require(totals[first] > totals[second])
    return first


def top_issue(draw: Draw) -> Story:
    quarter = Quarter(draw)
    issue = _largest(counts := quarter.by_issue("tickets", quarter.month))
    question = f"We can run one improvement project. Look at {quarter.month}, in {quarter.place}, and pick the issue "
    return quarter.story(question + "with the most tickets. The figure is their number.", issue, counts[issue])


def workload(draw: Draw) -> Story:
    quarter = Quarter(draw)
    issue = _largest(hours := quarter.by_issue("hours", quarter.month))
    question = f"Support is overloaded. Look at {quarter.month}, in {quarter.place}, and pick the issue that took the "
    return quarter.story(question + "most hours. The figure is those hours.", issue, hours[issue])


def trend(draw: Draw) -> Story:
    quarter = Quarter(draw)
    earlier = MONTHS[MONTHS.index(quarter.month) - 1]
    before, after = (quarter.by_issue("tickets", month) for month in (earlier, quarter.month))
    issue = _largest(rises := {issue: after[issue] - before[issue] for issue in ISSUES})
    require(rises[issue] > 1)
    question = (
        f"Something is getting worse. Look at {quarter.month}, in {quarter.place}, and pick the issue whose number "
    )
    return quarter.story(
        question + f"of tickets there rose most against {earlier}. The figure is the rise.", issue, rises[issue]
    )


def routing(draw: Draw) -> Story:
    quarter = Quarter(draw)
    query: dict[str, Any] = {"month": quarter.month, "region": quarter.region}
    tickets = list_tickets(quarter.office, **query)
    key = _largest({key: ticket.hours for key, ticket in tickets.items()})
    question = (
        f"A review is due. Look at {quarter.month}, in {quarter.place}, and take the ticket that took the most hours."
    )
    if quarter.level == EASY:
        query, quarter.givens, question = {"ticket_id": key}, [key], f"A customer has escalated ticket {key}."
    quarter.queries.append(call("list_tickets", **query))
    question += " Pick its issue. The figure is the number of tickets on that issue in its region, over all months."
    return quarter.story(question, tickets[key].issue, quarter.by_issue("tickets", None)[tickets[key].issue])


FAMILIES = Families({"top-issue": top_issue, "workload": workload, "trend": trend, "routing": routing}, rounds=9)
