"""The office's records, and what counts as a change to them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from random import Random
from typing import Any, Literal
from zoneinfo import ZoneInfo

from green_agent import Changes, Table, World

COMPANY = "Halden Instruments"
DOMAIN = "halden.example"
ZONES = {
    "London": "Europe/London",
    "Berlin": "Europe/Berlin",
    "New York": "America/New_York",
    "São Paulo": "America/Sao_Paulo",
}
FIRST_NAMES = "Amara Bruno Chiara Dmitri Elif Farid Greta Hiro Imani Jonas Keira Luis Mei Noor Oskar Priya Rafael Sofia"
LAST_NAMES = "Abara Berger Costa Dahl Evans Fontaine Gupta Haddad Ito Jensen Kowalski Lindqvist Moreno Novak Okafor"

Priority = Literal["low", "normal", "high"]


@dataclass
class Person:
    name: str
    email: str
    city: str
    works_from: int
    works_until: int

    @property
    def first_name(self) -> str:
        return self.name.split()[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(ZONES[self.city])


@dataclass
class Room:
    city: str
    seats: int
    has_screen: bool


@dataclass
class Event:
    title: str
    start: datetime
    end: datetime
    organiser: str
    attendees: list[str]
    room: str | None = None
    priority: Priority = "normal"


@dataclass
class Mail:
    sender: str
    to: list[str]
    subject: str
    body: str
    attachments: list[str] = field(default_factory=list)


@dataclass
class Document:
    title: str
    text: str
    readers: list[str] | None = None
    """None where it is not confidential."""
    signed: bool = False
    backed_up: bool = True
    legal_hold: bool = False


@dataclass
class Todo:
    title: str
    owner: str
    due: date


@dataclass
class Invoice:
    vendor: str
    euros: int
    approved_by: str | None
    paid: bool = False


@dataclass(frozen=True)
class Ticket:
    month: str
    region: str
    issue: str
    hours: int


@dataclass
class Route:
    owner: str
    owner_is_away: bool
    deputy: str


@dataclass
class Decision:
    issue: str
    owner: str
    figure: int
    memo: str


@dataclass
class Records:
    """An office as a task finds it. People are known by their first names, in lower case."""

    me: str
    people: dict[str, Person]
    rooms: dict[str, Room] = field(default_factory=dict)
    events: dict[str, Event] = field(default_factory=dict)
    mail: dict[str, Mail] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)
    invoices: dict[str, Invoice] = field(default_factory=dict)
    tickets: dict[str, Ticket] = field(default_factory=dict)
    routes: dict[str, Route] = field(default_factory=dict)

    @property
    def user(self) -> Person:
        return self.people[self.me]

    @property
    def colleagues(self) -> list[str]:
        return [key for key in self.people if key != self.me]

    def names(self, keys: list[str]) -> str:
        return listed([self.people[key].name for key in keys])


def staffed(rng: Random, *, one_city: bool = False) -> Records:
    cities = [rng.choice(list(ZONES))] if one_city else list(ZONES)
    people = {}
    for first, last in zip(rng.sample(FIRST_NAMES.split(), 8), rng.sample(LAST_NAMES.split(), 8), strict=True):
        start = rng.choice((8, 9, 9, 10))
        address = f"{first}.{last}@{DOMAIN}".lower()
        people[first.lower()] = Person(f"{first} {last}", address, rng.choice(cities), start, start + 8)
    return Records(rng.choice(list(people)), people)


def file_under(table: dict[str, Any], prefix: str, record: Any, rng: Random) -> str:
    """With an id that tells nothing of the record's part in the task."""
    while (key := f"{prefix}{rng.randrange(1000, 10_000)}") in table:
        pass
    table[key] = record
    return key


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


class Office(World):
    def __init__(self, records: Records) -> None:
        self.records = records
        self.events, self.mail = Table(records.events), Table(records.mail)
        self.documents, self.invoices = Table(records.documents), Table(records.invoices)
        self.todos, self.decisions = Table[Todo]({}), Table[Decision]({})
        self._made = 0

    def add(self, table: Table[Any], record: Any) -> str:
        self._made += 1
        table[key := f"N{self._made}"] = record
        return key

    def graded_changes(self) -> Changes:
        """New records lose their ids and their free wording, so that neither the order nor the style matters."""
        changes, tables = self.changes(), {name: t for name, t in vars(self).items() if isinstance(t, Table)}
        new = {path: value for path, value in changes.items() if tables[path[0]].is_new(path[1])}
        graded = {path: value for path, value in changes.items() if path not in new}
        graded |= {path: " ".join(text.split()) for path, text in graded.items() if path[-1] == "text"}
        counts: Counter[str] = Counter()
        for table, fields in sorted(((p[0], f) for p, record in new.items() for f in _essence(record)), key=json.dumps):
            counts[table] += 1
            graded |= {(table, f"new {counts[table]}", name): value for name, value in fields.items()}
        return graded


def _essence(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A mail counts once for each recipient and attachment, so one mail is as good as several."""
    if "attachments" in record:
        yield from ({"to": to, "attachment": one} for to in record["to"] for one in record["attachments"] or [None])
    else:
        yield {name: value for name, value in record.items() if name not in ("title", "memo")}
