"""Three generated weeks of meetings, and the rule for where another one fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from random import Random

from benchmarks.office.world import ZONES, Event, Person, Priority, Records, Room, file_under

DAYS = [date(2027, 3, 8) + timedelta(weeks=week, days=day) for week in range(3) for day in range(5)]
HALF_HOUR = timedelta(minutes=30)
ROOM_NAMES = "alder aspen birch cedar elm fir hazel larch maple oak rowan willow"
ROUTINE = "Supplier call,Code review,Interview,Customer demo,Pipeline check,Coaching,Lab tour,Bug triage,Training"

PRIORITIES: Sequence[Priority] = "low", "normal", "normal", "high"

Slot = tuple[datetime, str | None]
"""A start and a room."""


def local(person: Person, day: date, hour: float) -> datetime:
    return (datetime.combine(day, time(), person.zone) + timedelta(hours=hour)).astimezone(UTC)


def fill(records: Records, rng: Random, days: Sequence[date], per_day: int) -> None:
    """Rooms, and so many routine meetings for each person on each of these days."""
    names = iter(rng.sample(ROOM_NAMES.split(), 12))
    for city in ZONES:
        for seats in 2, 4, 8:
            records.rooms[next(names)] = Room(city, seats, rng.random() < 0.6)
    for day in days:
        for key, person in records.people.items():
            rooms = [name for name, room in records.rooms.items() if room.city == person.city]
            for _ in range(per_day):
                start = local(person, day, rng.randrange(2 * person.works_from, 2 * person.works_until - 2) / 2)
                end, room = start + HALF_HOUR * rng.choice((1, 2, 2, 3)), rng.choice([None, *rooms])
                if is_free(records, [key], room, start, end):
                    title, priority = rng.choice(ROUTINE.split(",")), rng.choice(PRIORITIES)
                    file_under(records.events, "E", Event(title, start, end, key, [key], room, priority), rng)


def is_free(
    records: Records, people: Sequence[str], room: str | None, start: datetime, end: datetime, ignoring: str = ""
) -> bool:
    return not any(
        event.start < end
        and start < event.end
        and ((room and room == event.room) or set(people) & set(event.attendees))
        for key, event in records.events.items()
        if key != ignoring
    )


@dataclass(frozen=True)
class Need:
    """What a meeting asks of its slot."""

    records: Records
    attendees: Sequence[str]
    minutes: int
    days: Sequence[date]
    rooms: Sequence[str | None] = (None,)
    moving: str = ""
    """The meeting's id, if it exists already."""
    not_before: datetime | None = None

    def allows(self, start: datetime, room: str | None) -> bool:
        end, day = start + timedelta(minutes=self.minutes), start.astimezone(self.records.user.zone).date()
        people = [self.records.people[key] for key in self.attendees]
        return (
            day in self.days
            and room in self.rooms
            and start >= (self.not_before or start)
            and all(local(p, day, p.works_from) <= start and end <= local(p, day, p.works_until) for p in people)
            and is_free(self.records, self.attendees, room, start, end, self.moving)
        )

    def slots(self) -> Iterator[Slot]:
        """Those on the half hour, earliest first. All else begins and ends there, so no earlier one is missed."""
        user = self.records.user
        for day in self.days:
            for half_hours in range(2 * user.works_from, 2 * user.works_until):
                start = local(user, day, half_hours / 2)
                yield from ((start, room) for room in self.rooms if self.allows(start, room))
