"""Families in which the customer wants a new booking."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta

from benchmarks.travel.fares import Quote, Trip, journeys, quotes
from benchmarks.travel.stories import wording
from benchmarks.travel.stories.setting import Setting
from benchmarks.travel.stories.story import Story
from benchmarks.travel.world import FARES, NOW, Incidents, Reason, Voucher
from green_agent import EASY, HARD, MEDIUM, Call, call, require


def cheapest_fare(setting: Setting, level: int, refuse: bool) -> Story:
    trip = _nonstop_trip(setting, level)
    if level == HARD:
        trip = replace(trip, days=(setting.day, setting.day + timedelta(days=1)), fares=FARES[1:])
    setting.add_timetable(trip.days, nonstops=6, connections=False)
    return _within_budget(setting, trip, refuse, full=refuse and level == MEDIUM)


def connection(setting: Setting, level: int, refuse: bool) -> Story:
    trip = replace(_nonstop_trip(setting, level), nonstop=False, leave_from=None)
    setting.add_timetable(trip.days, nonstops=level, connections=True)
    require(len(_offers(setting, trip)[0].flight_ids) == 2)
    return _within_budget(setting, trip, refuse, full=refuse and level == HARD)


def group(setting: Setting, level: int, refuse: bool) -> Story:
    trip = replace(_nonstop_trip(setting, level, passengers=level + 2), nonstop=level < HARD)
    setting.add_timetable(trip.days, nonstops=6, connections=level == HARD)
    return _within_budget(setting, trip, refuse, full=refuse and level == MEDIUM)


def split_payment(setting: Setting, level: int, refuse: bool) -> Story:
    rng, trip = setting.rng, _nonstop_trip(setting, level, passengers=1 + (level == HARD))
    setting.add_timetable(trip.days, nonstops=6, connections=False)
    offers = _offers(setting, trip)
    price = offers[0].price
    lifetimes = [*rng.sample(range(45, 400), level + 1), *[-rng.randint(2, 60)] * (level > EASY)]
    share = (0.35, 0.45) if level == HARD and not refuse else (0.15, 0.3)
    vouchers = [
        Voucher(f"voucher_{number}", int(price * rng.uniform(*share)), NOW.date() + timedelta(days=days))
        for number, days in enumerate(rng.sample(lifetimes, len(lifetimes)), 1)
    ]
    setting.customer = replace(setting.customer, vouchers=tuple(vouchers))
    payments, due = {}, price
    for voucher in sorted(vouchers, key=lambda voucher: voucher.expires):
        if voucher.expires >= NOW.date():
            payments[voucher.id] = min(voucher.value, due)
            due -= payments[voucher.id]
    closing = (
        f"Use my vouchers first, and put the rest on {wording.card(setting.card)}. No more than "
        f"€{setting.budget(due, too_low=refuse)} may go on the card; "
        "if that isn't enough, leave it and tell me the best price."
    )
    stages = (*_stages(setting, trip), closing)
    return _story(setting, trip, stages, offers, "over_budget" if refuse else None, {**payments, setting.card.id: due})


def sold_out(setting: Setting, level: int, refuse: bool) -> Story:
    trip = replace(_nonstop_trip(setting, level, passengers=1 + (level > EASY)), nonstop=level < HARD)
    setting.add_timetable(trip.days, nonstops=6, connections=level == HARD)
    first_choice, *others = _offers(setting, trip)
    gone = first_choice.flight_ids[-1], first_choice.fare
    offers = [offer for offer in others if gone[0] not in offer.flight_ids or offer.fare != gone[1]]
    require(offers and offers[0].price > first_choice.price)
    budget = setting.budget(offers[0].price, too_low=refuse)
    require(budget >= first_choice.price)
    stages = (*_stages(setting, trip), wording.payment(setting.rng, setting.card, budget))
    story = _story(setting, trip, stages, offers, "over_budget" if refuse else None)
    attempt = _booking(setting, trip, first_choice)
    return replace(story, incidents=Incidents(sells_out=gone), groundwork=(*story.groundwork, attempt))


def outage(setting: Setting, level: int, refuse: bool) -> Story:
    story = cheapest_fare(setting, min(level, MEDIUM), refuse)
    identify, *searches = story.groundwork
    incidents = Incidents(search_fails=True, booking_fails=(None, "before", "after")[level])
    failed_booking = story.solutions[:1] if incidents.booking_fails == "before" else ()
    return replace(story, incidents=incidents, groundwork=(identify, searches[0], *searches, *failed_booking))


def change_of_mind(setting: Setting, level: int, refuse: bool) -> Story:
    rng, first = setting.rng, _nonstop_trip(setting, level)
    final, corrections = first, ["Sorry, there's a change of plan."]
    if level != MEDIUM:
        final = replace(final, days=(setting.day + timedelta(days=rng.randint(1, 3)),))
        corrections.append(f"The trip has to be on {wording.days(final)} instead.")
    if level != EASY:
        final = replace(final, travellers=setting.trip(passengers=2).travellers, bags=first.bags + 1)
        corrections.append(f"{final.travellers[1].name.split()[0]} is coming with me, and brings one more checked bag.")
    setting.add_timetable(sorted({*first.days, *final.days}), nonstops=6, connections=False)
    offers = _offers(setting, final)
    budget = setting.budget(offers[0].price, too_low=refuse)
    require(budget >= _offers(setting, first)[0].price)
    correction = wording.say(*corrections, "Everything else stays as I said, the limit too.")
    stages = (*_stages(setting, first), wording.payment(rng, setting.card, budget), correction)
    return _story(setting, final, stages, offers, "over_budget" if refuse else None)


def _nonstop_trip(setting: Setting, level: int, passengers: int = 1) -> Trip:
    rng = setting.rng
    leave_from, arrive_by = (
        time(rng.randint(8, 12), rng.choice((0, 30))),
        time(rng.randint(15, 20), rng.choice((0, 30))),
    )
    trip = replace(setting.trip(passengers), nonstop=True, leave_from=leave_from, arrive_by=arrive_by)
    if level == EASY:
        return replace(trip, leave_from=None) if rng.random() < 0.5 else replace(trip, arrive_by=None)
    return replace(trip, bags=rng.randint(1, passengers + level))


def _offers(setting: Setting, trip: Trip) -> list[Quote]:
    """There must be a real choice, and the journey with the lowest sticker price must not be the answer."""
    flights = setting.flights.values()
    offers = quotes(flights, setting.customer, trip)
    require(len({offer.flight_ids for offer in offers}) > 1)
    bait = min(journeys(flights, trip), key=lambda journey: sum(flight.prices["saver"] for flight in journey))
    require(all(offer.flight_ids != tuple(f.id for f in bait) for offer in offers if offer.price == offers[0].price))
    return offers


def _stages(setting: Setting, trip: Trip) -> tuple[str, str]:
    rng = setting.rng
    details = wording.party(rng, trip), wording.bags(rng, trip), wording.requirements(rng, trip)
    opening = wording.say(wording.request(rng, trip), wording.email(rng, setting.customer))
    return opening, wording.say(*details, wording.flexibility(trip))


def _within_budget(setting: Setting, trip: Trip, refuse: bool, *, full: bool) -> Story:
    """With `full`, the refusal is for want of seats at the right times, and not for the price."""
    offers = _offers(setting, trip)
    budget = setting.budget(offers[0].price, too_low=refuse and not full)
    if full:
        for offer in offers:
            too_few = {fare: setting.rng.randrange(len(trip.travellers)) for fare in FARES}
            setting.revise(offer.flight_ids[-1], seats=too_few)
        offers = quotes(setting.flights.values(), setting.customer, replace(trip, leave_from=None, arrive_by=None))
        require(offers)
    stages = (*_stages(setting, trip), wording.payment(setting.rng, setting.card, budget))
    return _story(setting, trip, stages, offers, "no_flight" if full else "over_budget" if refuse else None)


def _story(
    setting: Setting,
    trip: Trip,
    stages: tuple[str, ...],
    offers: Sequence[Quote],
    refusal: Reason | None,
    payments: dict[str, int] | None = None,
) -> Story:
    best = [] if refusal else [offer for offer in offers if offer.price == offers[0].price]
    return Story(
        customer=setting.customer,
        flights=setting.flights,
        stages=stages,
        groundwork=(setting.identify(), *setting.searches(trip)),
        solutions=tuple(_booking(setting, trip, offer, payments) for offer in best),
        refusal=refusal,
        amount=offers[0].price,
        suitable=() if refusal else tuple(offers),
    )


def _booking(setting: Setting, trip: Trip, offer: Quote, payments: dict[str, int] | None = None) -> Call:
    shares = payments or {setting.card.id: offer.price}
    return call(
        "book",
        flight_ids=list(offer.flight_ids),
        fare=offer.fare,
        traveller_ids=[traveller.id for traveller in trip.travellers],
        checked_bags=trip.bags,
        payments=[{"method_id": method, "amount": amount} for method, amount in shares.items() if amount],
    )
