"""The families of `office/calendar`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from benchmarks.office.calendar.diary import DAYS, Need, Slot, fill, is_free, local
from benchmarks.office.world import Event, Mail, Records, file_under, spoken, staffed
from green_agent import EASY, HARD, Call, Draw, Families, call, require

TOPICS = ("budget review", "launch briefing", "hiring debrief", "roadmap session", "design critique", "risk workshop")
CHORES = (
    *("draft the agenda", "book the caterer", "update the price list", "order the badges"),
    *("proofread the slides", "send the invitations", "test the demo"),
)


@dataclass(frozen=True)
class Story:
    records: Records
    request: str
    fixed: Sequence[Call] = ()
    """The writes that leave no choice."""
    need: Need | None = None
    """What a meeting that may go into any of several slots has to meet."""
    place: Callable[[datetime, str | None], Call] | None = None
    earliest: datetime | None = None
    """The answer, where there is no slot."""

    def writes(self, slot: Slot | None = None) -> list[Call]:
        """With this slot, if it is a valid one."""
        if not (self.need and self.place):
            return list(self.fixed)
        return [self.place(*(slot if slot and self.need.allows(*slot) else next(self.need.slots()))), *self.fixed]


def _office(draw: Draw, length: int, *, spare_days: int = 0, per_day: int = 2) -> tuple[Records, Sequence[date]]:
    """Hard tasks straddle or follow the change of New York's clocks."""
    records = staffed(draw.rng, one_city=draw.level == EASY)
    first = draw.rng.randrange(4, 10) if draw.level == HARD else draw.rng.randrange(5 - length + 1)
    fill(records, draw.rng, DAYS[first : first + length + spare_days], per_day + (draw.level > EASY))
    return records, DAYS[first : first + length]


def _party(draw: Draw, records: Records) -> list[str]:
    guests = draw.rng.sample(records.colleagues, 1 + draw.level)
    cities = {records.people[key].city for key in (records.me, *guests)}
    require(draw.level == EASY or (len(cities) > 1 and (draw.level < HARD or "New York" in cities)))
    return guests


def _on(days: Sequence[date]) -> str:
    return "on " + " or ".join(map(spoken, days))


def _clock(records: Records, moment: datetime, whose: str | None = None) -> str:
    return f"{moment.astimezone(records.people[whose or records.me].zone):%H:%M}"


def _booking(topic: str, minutes: int, guests: Sequence[str], **more: str) -> Callable[[datetime, str | None], Call]:
    return lambda start, room: call(
        "create_event", title=topic.capitalize(), start=start, minutes=minutes, attendees=guests, room=room, **more
    )


def _meeting(draw: Draw, records: Records, title: str, need: Need) -> str:
    """Put a meeting that the user organises into one of the slots."""
    require(slots := list(need.slots()))
    start, room = draw.rng.choice(slots)
    event = Event(
        title.capitalize(), start, start + timedelta(minutes=need.minutes), records.me, sorted(need.attendees), room
    )
    return file_under(records.events, "E", event, draw.rng)


def schedule(draw: Draw) -> Story:
    records, days = _office(draw, 2)
    guests, minutes, topic = _party(draw, records), draw.rng.choice((30, 45, 60, 90)), draw.rng.choice(TOPICS)
    need = Need(records, [records.me, *guests], minutes, days)
    request = f"Please set up a {minutes}-minute {topic} with {records.names(guests)} {_on(days)}."
    if draw.level > EASY:
        city, seats, screen = records.user.city, draw.rng.choice((3, 4, 6)), draw.level == HARD
        suitable = [
            k for k, r in records.rooms.items() if r.city == city and r.seats >= seats and r.has_screen >= screen
        ]
        need = replace(need, rooms=suitable)
        request += f" I need a room here in {city} with at least {seats} seats{' and a screen' * screen}."
    require(any(need.slots()))
    return Story(records, request, need=need, place=_booking(topic, minutes, guests))


def full_diary(draw: Draw) -> Story:
    """Half of these have no slot. The others have few, and want the first."""
    records, days = _office(draw, 1, spare_days=3, per_day=4 - draw.level)
    guests, minutes, topic = _party(draw, records), draw.rng.choice((60, 90, 120)), draw.rng.choice(TOPICS)
    need = Need(records, [records.me, *guests], minutes, days)
    request = (
        f"Can you fit in a {minutes}-minute {topic} with {records.names(guests)} {_on(days)}, as early as possible? "
        "If that day does not work, book nothing, and tell me the earliest start on a later day."
    )
    first, later = next(need.slots(), None), replace(need, days=[day for day in DAYS if day > days[0]])
    require(bool(first) == draw.one_in(2))
    if first:
        return Story(records, request, [_booking(topic, minutes, guests)(*first)])
    require(alternative := next(later.slots(), None))
    return Story(records, request, earliest=alternative and alternative[0])


def move(draw: Draw) -> Story:
    records, (old_day, *days) = _office(draw, 3)
    guests, topic = _party(draw, records), draw.rng.choice(TOPICS)
    rooms = [draw.rng.choice([key for key, room in records.rooms.items() if room.city == records.user.city])]
    need = Need(
        records, [records.me, *guests], draw.rng.choice((30, 60)), [old_day], [None] if draw.level == EASY else rooms
    )
    key = _meeting(draw, records, topic, need)
    need = replace(need, days=days[: 1 + (draw.level < HARD)], moving=key)
    require(any(need.slots()))
    request = f"My {topic} on {spoken(old_day)} has to move. Please find it a time {_on(need.days)}"
    request += "." if draw.level == EASY else ", in the same room."
    return Story(records, request, need=need, place=lambda start, room: call("move_event", event_id=key, start=start))


def cancel(draw: Draw) -> Story:
    records, days = _office(draw, 2, per_day=3)
    host = draw.rng.choice(records.colleagues)
    invitation = _meeting(draw, records, draw.rng.choice(TOPICS), Need(records, [records.me, host], 30, days[1:]))
    records.events[invitation].organiser = host
    hour = 0 if draw.level == EASY else draw.rng.randrange(12, 15)
    leaving = local(records.user, days[0], hour)
    mine = {key: event for key, event in records.events.items() if event.organiser == records.me}
    require(not any(event.start < leaving < event.end for event in mine.values()))
    doomed = [k for k, e in mine.items() if e.start >= leaving and (draw.level < HARD or e.priority != "high")]
    require(len(doomed) >= 2)
    away = (
        f"all of {spoken(days[0])} and"
        if draw.level == EASY
        else f"from {hour}:00 on {spoken(days[0])} until the end of"
    )
    request = f"I will be away {away} {spoken(days[1])}. Please cancel the meetings that I organise in that time"
    request += ", except those of high priority." if draw.level == HARD else "."
    return Story(records, request, [call("cancel_event", event_id=key) for key in doomed])


def recurring(draw: Draw) -> Story:
    records, weekday = staffed(draw.rng, one_city=draw.level == EASY), draw.rng.randrange(5)
    days, guest, topic = DAYS[weekday::5], draw.rng.choice(records.colleagues), draw.rng.choice(TOPICS)
    colleague, pair = records.people[guest], [records.me, guest]
    require(draw.level == EASY or (colleague.city == "New York") != (records.user.city == "New York"))
    fill(records, draw.rng, days, 1)

    def weekly(whose: str) -> list[datetime]:
        hour = draw.rng.randrange(18, 34) / 2
        starts = [local(records.people[whose], day, hour) for day in days]
        require(all(Need(records, pair, 30, days).allows(start, None) for start in starts))
        return starts

    starts = weekly(guest)
    theirs = f"{_clock(records, starts[0], guest)} {colleague.city} time"
    if draw.level not in (EASY, HARD):
        request = f"Please book a weekly 30-minute {topic} with {colleague.name} for three weeks, starting on "
        request += f"{spoken(days[0])}. It should be at {theirs} every week."
        return Story(records, request, [_booking(topic, 30, [guest])(start, None) for start in starts])
    series = [
        Event(f"Weekly {topic}", at, at + timedelta(minutes=30), records.me, sorted(pair)) for at in weekly(records.me)
    ]
    keys = [file_under(records.events, "E", event, draw.rng) for event in series]
    if draw.level == EASY:
        request = f"{colleague.first_name} and I are ending our weekly {topic}. Keep the one on {spoken(days[0])}, "
        return Story(
            records, request + "and cancel the rest.", [call("cancel_event", event_id=key) for key in keys[1:]]
        )
    require(all(is_free(records, pair, None, start, start + timedelta(minutes=30)) for start in starts))
    request = f"{colleague.name} would like our weekly {topic} to be at {theirs} from now on, on the same days. "
    moves = [call("move_event", event_id=key, start=start) for key, start in zip(keys, starts, strict=True)]
    return Story(records, request + "Please move all that are in the calendar.", moves)


def priority(draw: Draw) -> Story:
    records, days = _office(draw, 2)
    guests, (minor, urgent) = _party(draw, records), draw.rng.sample(TOPICS, 2)
    need = Need(records, [records.me, *guests], 30, days[:1])
    key = _meeting(draw, records, minor, need)
    displaced, visitor = records.events[key], draw.rng.choice([p for p in records.colleagues if p not in guests])
    displaced.priority = "low"
    require(Need(records, [records.me, visitor], 30, days, moving=key).allows(displaced.start, None))
    need = replace(need, days=days[: 1 + (draw.level < HARD)], moving=key, not_before=displaced.end)
    require(any(need.slots()))
    later = "later that day" + f" or to {spoken(days[1])}" * (draw.level < HARD)
    request = (
        f"I need a 30-minute {urgent} with {records.people[visitor].name} at {_clock(records, displaced.start)} on "
        f"{spoken(days[0])}, marked high priority. If a low-priority meeting of mine is in the way, move it to {later}."
    )
    booking = _booking(urgent, 30, [visitor], priority="high")(displaced.start, None)
    return Story(records, request, [booking], need, lambda start, room: call("move_event", event_id=key, start=start))


def todos(draw: Draw) -> Story:
    rng, records = draw.rng, staffed(draw.rng)
    *owners, stand_in = rng.sample(records.colleagues, 3 + draw.level)
    chores, (subject, other) = rng.sample(CHORES, len(owners) + 1), rng.sample(("Open day", "Trade fair", "Summit"), 2)
    plan = {chore: (owner, rng.choice(DAYS[:10])) for chore, owner in zip(chores, owners, strict=False)}
    thread = [(owner, f"I can {chore} by {spoken(due)}.") for chore, (owner, due) in plan.items()]
    if draw.level > EASY:
        plan[chores[0]] = owners[0], rng.choice(DAYS[10:])
        thread.append((owners[0], f"Sorry, I need more time for my part. Make that {spoken(plan[chores[0]][1])}."))
    if draw.level == HARD:
        plan[chores[1]] = stand_in, plan[chores[1]][1]
        thread.append(
            (stand_in, f"{records.people[owners[1]].first_name} is ill, so I will do their job, same deadline.")
        )
        thread.append((records.me, f"Thanks, all. We no longer need to {chores[2]}, so drop that one."))
        del plan[chores[2]]
    mails = [(sender, f"Re: {subject} preparations", text) for sender, text in thread]
    mails.insert(rng.randrange(len(mails)), (stand_in, f"Re: {other} preparations", f"I will {chores[-1]} by Friday."))
    for sender, heading, text in mails:
        to = [records.people[key].email for key in (records.me, *owners, stand_in) if key != sender]
        file_under(records.mail, "M", Mail(records.people[sender].email, to, heading, text), rng)
    request = f'Please turn the mail thread "{subject} preparations" into to-dos: one for each job, as things stand '
    additions = [
        call("add_todo", title=chore.capitalize(), owner=owner, due=due) for chore, (owner, due) in plan.items()
    ]
    return Story(records, request + "at the end of the thread, with its owner and its deadline.", additions)


FAMILIES = Families(
    {
        "schedule": schedule,
        "full-diary": full_diary,
        "move": move,
        "cancel": cancel,
        "recurring": recurring,
        "priority": priority,
        "todos": todos,
    },
    rounds=5,
)
