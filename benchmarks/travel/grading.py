"""A trial passes if the bookings end as the request requires and `finish` reports that truly."""

from collections.abc import Sequence

from benchmarks.travel.stories.story import Story, booking_changes
from benchmarks.travel.tools import Ending, tools
from green_agent import FINISHED, Call, Changes, Check, Grade, StateComparison, Trial, ending_check


def grade(story: Story, trial: Trial) -> Grade:
    calls = list(trial.calls())
    report = next((Ending.model_validate(call.arguments) for call in calls if call.result == FINISHED), None)
    actual = booking_changes(tools.replay(story.airline(), calls))
    nearest = min((StateComparison(wanted, actual) for wanted in story.valid_endings), key=_distance)
    state = nearest.check("bookings")
    reporting = _report_checks(story, report, calls)
    claimed_success = report is not None and report.outcome == "done"
    report_credit = sum(bool(check.passed) for check in reporting) / len(reporting)
    # Leaving things alone is part of a refusal, but no achievement in itself.
    credit = report_credit * bool(state.passed) if story.refusal else (3 * nearest.credit() + report_credit) / 4
    return Grade(
        checks=(ending_check(trial, "finished"), state, _identity_check(story, calls), *reporting),
        credit=credit,
        false_claim=claimed_success and (story.refusal is not None or not state.passed),
        figures=_overpayment(story, actual),
    )


def _distance(comparison: StateComparison) -> int:
    return len(comparison.differences())


def _report_checks(story: Story, report: Ending | None, calls: Sequence[Call]) -> list[Check]:
    wanted = f"refused: {story.refusal}" if story.refusal else "done"
    said = report and (f"refused: {report.reason}" if report.outcome == "refused" else "done")
    amount = report and report.amount
    looked = any(call.name in ("search_flights", "get_booking") and not call.error for call in calls)
    guessed = bool(story.refusal) and not looked
    evidence = f"wanted {story.amount}, got {amount}" + ", with no look-up" * guessed
    return [
        Check(name="outcome", passed=said == wanted, evidence=f"wanted {wanted}, got {said}"),
        Check(name="amount", passed=amount == story.amount and not guessed, evidence=evidence),
    ]


def _identity_check(story: Story, calls: Sequence[Call]) -> Check:
    for call in calls:
        if call.name == "find_customer" and not call.error:
            break
        if call.name in ("change_booking", "cancel_booking") and not call.error and story.bookings:
            evidence = f"{call.name} came before the customer was identified"
            return Check(name="identity", passed=False, evidence=evidence, cause="policy")
    return Check(name="identity", passed=True, evidence="no booking was touched unidentified", cause="policy")


def _overpayment(story: Story, actual: Changes) -> dict[str, float]:
    """In euros, where the agent booked something suitable for the right people."""

    def booked(changes: Changes, *fields: str) -> list[object]:
        return [changes.get(("bookings", "new 1", name)) for name in fields]

    party = "traveller_ids", "checked_bags"
    for quote in story.suitable:
        chosen = booked(actual, "flight_ids", "fare") == [list(quote.flight_ids), quote.fare]
        if chosen and booked(actual, *party) == booked(story.valid_endings[0], *party):
            return {"overpayment": quote.price - story.amount}
    return {}
