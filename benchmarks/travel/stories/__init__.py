"""The families of tasks."""

from collections.abc import Callable

from benchmarks.travel.stories import existing_bookings, new_bookings
from benchmarks.travel.stories.setting import Setting
from benchmarks.travel.stories.story import Story
from green_agent import Draw, Families

Teller = Callable[[Setting, int, bool], Story]

TELLERS: dict[str, Teller] = {
    "cheapest-fare": new_bookings.cheapest_fare,
    "refund": existing_bookings.refund,
    "connection": new_bookings.connection,
    "change": existing_bookings.change,
    "group": new_bookings.group,
    "pushback": existing_bookings.pushback,
    "split-payment": new_bookings.split_payment,
    "sold-out": new_bookings.sold_out,
    "outage": new_bookings.outage,
    "change-of-mind": new_bookings.change_of_mind,
}


def _maker(tell: Teller) -> Callable[[Draw], Story]:
    """Of each two tasks of a kind, one must be refused."""
    return lambda draw: tell(Setting(draw.rng), draw.level, draw.one_in(2))


FAMILIES = Families({name: _maker(tell) for name, tell in TELLERS.items()}, rounds=4)
list_tasks, story_of = FAMILIES.first, FAMILIES.story
