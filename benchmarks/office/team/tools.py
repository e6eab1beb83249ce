"""The analyzer can only read the records, and the synthesizer can only decide."""

from collections import defaultdict
from typing import Literal

from benchmarks.office.desk import person_id
from benchmarks.office.world import Decision, Office, Route, Ticket
from green_agent import FINISHED, Toolbox

Month = Literal["December", "January", "February"]
Region = Literal["Baltics", "Benelux", "Iberia", "Nordics"]
Issue = Literal["billing", "calibration", "firmware", "packaging", "shipping", "warranty"]

analyzer_tools, synthesizer_tools = Toolbox[Office](), Toolbox[Office]()


@analyzer_tools.reads
def list_tickets(
    office: Office,
    month: Month | None = None,
    region: Region | None = None,
    issue: Issue | None = None,
    ticket_id: str | None = None,
) -> dict[str, Ticket]:
    """The support tickets that meet all the conditions given, by id, each with the hours spent on it."""
    return {
        key: ticket
        for key, ticket in office.records.tickets.items()
        if month in (None, ticket.month) and region in (None, ticket.region) and issue in (None, ticket.issue)
        if ticket_id in (None, key)
    }


@analyzer_tools.reads
def count_tickets(
    office: Office,
    group_by: Literal["month", "region", "issue"],
    month: Month | None = None,
    region: Region | None = None,
    issue: Issue | None = None,
) -> dict[str, dict[str, int]]:
    """For each group, how many tickets meet all the conditions given, and the hours spent on them."""
    groups: dict[str, dict[str, int]] = defaultdict(lambda: {"tickets": 0, "hours": 0})
    for ticket in list_tickets(office, month, region, issue).values():
        groups[getattr(ticket, group_by)]["tickets"] += 1
        groups[getattr(ticket, group_by)]["hours"] += ticket.hours
    return dict(sorted(groups.items()))


@analyzer_tools.reads
def get_routing(office: Office) -> dict[str, Route]:
    """Who is responsible for each issue, and who stands in while they are away."""
    return office.records.routes


@synthesizer_tools.writes
def record_decision(office: Office, issue: Issue, owner: str, figure: int, memo: str) -> str:
    """File the decision, in place of any earlier one. The memo is its write-up, and must state the issue and figure."""
    office.decisions["decision"] = Decision(issue, person_id(office, owner), figure, memo)
    return "Filed."


@synthesizer_tools.reads
def finish(office: Office) -> str:
    """End the work, once the decision is filed."""
    return FINISHED
