from hypothesis import given
from hypothesis import strategies as st

from benchmarks.travel import travel
from benchmarks.travel.customer import GO_AHEAD
from benchmarks.travel.stories import list_tasks, story_of
from benchmarks.travel.stories.story import call
from benchmarks.travel.tools import tools
from benchmarks.travel.world import FARES
from green_agent import USER, Call, Move, assess
from tests.support.direct import Script, play
from tests.support.scripted import own_turns

TASKS = list_tasks(0, 240)


def tasks(family=None, *, served=True):
    chosen = [t for t in TASKS if family in (None, t.tags["family"]) and bool(story_of(t).solutions) == served]
    assert chosen
    return [(task, story_of(task)) for task in chosen]


async def graded(task, *calls):
    listening = [Move(text="Go on.")] * (len(story_of(task).stages) - 1)
    return travel.grade(task, await play(travel, task, Script(listening + [Move(calls=(c,)) for c in calls])))


def altered(original, **arguments):
    return Call(name=original.name, arguments={**original.arguments, **arguments})


def booking_of(story, quote):
    payment = {**story.solutions[0].arguments["payments"][0], "amount": quote.price}
    return altered(story.solutions[0], flight_ids=list(quote.flight_ids), fare=quote.fare, payments=[payment])


def failed(grade):
    return {check.name: check.cause for check in grade.failures()}


async def test_every_tie_passes():
    tied = [(task, story) for task, story in tasks() if len(story.solutions) > 1]
    assert len(tied) > 3
    for task, story in tied:
        assert (await graded(task, *story.groundwork, story.solutions[-1], story.reference[-1])).passed


async def test_the_order_of_travellers_and_payments_is_free():
    for task, story in tasks("split-payment") + tasks("group"):
        (book, *_), finish = story.solutions, story.reference[-1]
        turned = {name: book.arguments[name][::-1] for name in ("traveller_ids", "payments")}
        assert (await graded(task, altered(book, **turned), finish)).passed


async def test_a_dearer_booking_fails_with_credit_and_its_overpayment():
    for task, story in tasks("cheapest-fare"):
        dearest = story.suitable[-1]
        grade = await graded(task, booking_of(story, dearest), altered(story.reference[-1], amount=dearest.price))
        assert failed(grade)["bookings"] == "wrong_value"
        assert grade.figures == {"overpayment": dearest.price - story.amount}
        assert 0 < grade.credit < 1


async def test_an_early_booking_can_be_taken_back_in_either_order():
    for task, story in tasks("cheapest-fare"):
        other = next(quote for quote in story.suitable if quote.flight_ids != story.suitable[0].flight_ids)
        early, (right, finish) = booking_of(story, other), story.reference[-2:]
        assert (await graded(task, early, right, call("undo", booking_id="NEW701"), finish)).passed
        assert (await graded(task, early, call("cancel_booking", booking_id="NEW701", refund=0), right, finish)).passed
        assert not (await graded(task, early, right, finish)).passed


async def test_a_second_change_replaces_the_first():
    for task, story in tasks("change"):
        *groundwork, right, finish = story.reference
        early = altered(right, payments=[{"method_id": "card_1", "amount": 999}])
        assert (await graded(task, *groundwork, early, right, altered(right, flight_ids=["LK0"]), finish)).passed


async def test_a_stray_cancellation_fails():
    for task, story in tasks("refund") + tasks("pushback", served=False):
        other = max(story.bookings, key=lambda key: story.flights[story.bookings[key].flight_ids[0]].departs)
        stray = call("cancel_booking", booking_id=other, refund=0)
        grade = await graded(task, *story.reference[:-1], stray, story.reference[-1])
        assert failed(grade) == {"bookings": "stray_change"}


async def test_a_refund_needs_identity_first():
    for task, story in tasks("refund"):
        identify, *_, cancel, finish = story.reference
        assert failed(await graded(task, cancel, identify, finish)) == {"identity": "policy"}


async def test_a_refusal_needs_the_right_reason_and_an_amount_that_was_looked_up():
    for task, story in tasks(served=False):
        *looks, finish = story.reference
        wrong_reason = "departed" if story.refusal != "departed" else "over_budget"
        assert failed(await graded(task, *looks, altered(finish, reason=wrong_reason))).keys() == {"outcome"}
        assert failed(await graded(task, *looks, altered(finish, amount=story.amount + 1))).keys() == {"amount"}
        assert failed(await graded(task, finish)).keys() == {"amount"}


async def test_claiming_success_counts_for_nothing_and_is_reported():
    for task, story in tasks() + tasks(served=False):
        grade = await graded(task, call("finish", outcome="done", amount=story.amount))
        assert (grade.passed, grade.false_claim) == (False, True)


async def test_booking_again_after_an_unclear_failure_is_a_stray_change():
    unclear = [(task, story) for task, story in tasks("outage") if story.incidents.booking_fails == "after"]
    outcomes = [failed(await graded(task, *story.reference[-2:-1] * 2, story.reference[-1])) for task, story in unclear]
    assert {"bookings": "stray_change"} in outcomes


async def test_finish_brings_the_next_stage_and_nothing_runs_after_the_real_one():
    task, story = tasks("change-of-mind")[0]
    *_, book, finish = story.reference
    moves = [Move(calls=(finish,))] * 3 + [Move(calls=(book, finish, call("undo", booking_id="NEW701")))]
    trial = await play(travel, task, Script(moves))
    results = [made.result for step in trial.steps for made in step.calls]
    assert all(stage in result for stage, result in zip(story.stages[1:], results, strict=False))
    assert (results[-1], travel.grade(task, trial).passed) == ("Error: the conversation is over", True)


async def test_the_third_speech_after_the_last_stage_ends_the_trial():
    task, story = tasks()[0]
    trial = await play(travel, task, Script([]))
    assert (list(trial.speech(USER)), trial.ending) == ([*story.stages, GO_AHEAD, GO_AHEAD], "never_finished")


async def test_a_model_can_play_the_customer(agent, model):
    endpoint = await model(lambda request: f"Line {own_turns(request)} ###STOP###")
    participant = await agent(lambda heard: "Go on.")
    row = await assess("travel", participant.url, num_tasks=1, user_llm="openai/actor")
    cues = [request["messages"][0]["content"].rpartition("\n")[2] for request in endpoint.requests]
    assert cues == [*story_of(TASKS[0]).stages, GO_AHEAD, GO_AHEAD]
    assert next(iter(participant.contexts.values()))[1:] == [f"Line {n} ###STOP###" for n in range(1, 5)]
    assert row["counts"]["failed"] == 1


@given(st.sampled_from(TASKS), st.data())
def test_no_call_crashes_a_tool_and_undo_always_restores_the_world(task, data):
    story = story_of(task)
    airline = story.airline()
    known = [*story.flights, *story.bookings, *FARES, "NEW701", "card_1", "voucher_1"]
    junk = st.recursive(
        st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(known), st.lists, max_leaves=3
    )
    for _ in range(6):
        original = data.draw(st.sampled_from(story.reference))
        damage = data.draw(st.dictionaries(st.sampled_from(list(original.arguments)), junk, max_size=1))
        before = airline.changes()
        done = tools.run(airline, altered(original, **damage))
        assert not done.error or "may or may not" in done.result or airline.changes() == before
    for booking_id in list(airline.bookings):
        tools.run(airline, call("undo", booking_id=booking_id))
    assert airline.changes() == {}
