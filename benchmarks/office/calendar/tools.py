"""Calendars and rooms. As in a real calendar, nothing stops a clash."""

from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from benchmarks.office.desk import desk, existing, person_id
from benchmarks.office.world import Event, Office, Priority, Room
from green_agent import FINISHED, Toolbox, ToolError

_YEARS = Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2100, 1, 1, tzinfo=UTC))
Moment = Annotated[AwareDatetime, _YEARS, Field(description="With its UTC offset, as in 2027-03-08T09:00-05:00.")]

tools = Toolbox(desk)


class Ending(BaseModel):
    outcome: str
    earliest: AwareDatetime | None = None


def _room(office: Office, room: str | None) -> str | None:
    if room and room.lower() not in office.records.rooms:
        raise ToolError(f"there is no room {room!r}")
    return room.lower() if room else None


@tools.reads
def list_rooms(office: Office) -> dict[str, Room]:
    """The meeting rooms, by id."""
    return office.records.rooms


@tools.reads
def get_calendar(office: Office, person_or_room: str, first_day: date, last_day: date) -> list[dict[str, Any]]:
    """The meetings of a person or in a room, from one day through another. Times are in UTC."""
    key = (
        person_or_room.lower() if person_or_room.lower() in office.records.rooms else person_id(office, person_or_room)
    )
    return [
        {"id": event_id, **asdict(event)}
        for event_id, event in sorted(office.events.scan(), key=lambda item: item[1].start)
        if key in (event.room, *event.attendees) and first_day <= event.start.date() <= last_day
    ]


@tools.writes
def create_event(
    office: Office,
    title: str,
    start: Moment,
    minutes: Annotated[int, Field(ge=1, le=1440)],
    attendees: list[str],
    room: str | None = None,
    priority: Priority = "normal",
) -> dict[str, str]:
    """Book one meeting, which the user organises and attends. This does not look for clashes."""
    me, start = office.records.me, start.astimezone(UTC)
    people = sorted({me, *(person_id(office, person) for person in attendees)})
    event = Event(title, start, start + timedelta(minutes=minutes), me, people, _room(office, room), priority)
    return {"id": office.add(office.events, event)}


@tools.writes
def move_event(office: Office, event_id: str, start: Moment, room: str | None = None) -> Event:
    """Give one meeting a new start, and perhaps another room. Its length stays. This does not look for clashes."""
    event, new_room, start = existing(office.events, event_id), _room(office, room), start.astimezone(UTC)
    event.start, event.end, event.room = start, start + (event.end - event.start), new_room or event.room
    return event


@tools.writes
def cancel_event(office: Office, event_id: str) -> str:
    """Cancel one meeting for everybody."""
    existing(office.events, event_id)
    del office.events[event_id]
    return "Cancelled."


@tools.reads
def finish(office: Office, outcome: Literal["done", "no_slot"], earliest: Moment | None = None) -> str:
    """End the conversation. With no_slot, give the earliest start that the user asked you to find instead."""
    return FINISHED
