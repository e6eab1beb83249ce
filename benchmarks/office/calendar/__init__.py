"""`office/calendar`: meetings and to-dos. Every slot that meets the constraints passes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta

from benchmarks.office.calendar.diary import DAYS, Slot
from benchmarks.office.calendar.stories import FAMILIES, Story
from benchmarks.office.calendar.tools import Ending, tools
from benchmarks.office.desk import REMINDER, OfficeBenchmark, steps_of
from benchmarks.office.world import COMPANY, Office
from green_agent import (
    FINISHED,
    Call,
    Changes,
    Check,
    GeneratedTask,
    Grade,
    Script,
    Session,
    StateComparison,
    Step,
    Trial,
    WorldTools,
    call,
    ending_check,
)

POLICY = """\
You are the assistant of {user.name} (id: {me}), who works at {company} in {user.city}. It is Friday 5 March 2027, \
after hours.

- A meeting must lie within the working hours of everybody who attends, and clash with no other meeting of theirs or \
in its room. One may begin as another ends. People in other cities join by video.
- The user means {user.city} time, unless they name another.
- London is at UTC+0, Berlin at UTC+1 and São Paulo at UTC-3. New York is at UTC-5, and from Sunday 14 March at UTC-4. \
The calendars reach to Friday 26 March.
- A recurring meeting is one event for each week.
- Book a room, or set a priority, only if the user asks for it. Change nothing else that they did not ask for.
- The user will not answer questions. When you are done, call `finish`."""


class Calendar(OfficeBenchmark[Story]):
    name = "office/calendar"
    description = "Schedule, move and cancel meetings across time zones, and turn mail into to-dos. Needs no model."
    families, tools = FAMILIES, tools

    async def play(self, task: GeneratedTask, session: Session) -> str:
        story = FAMILIES.story(task)
        policy = POLICY.format(user=story.records.user, me=story.records.me, company=COMPANY)
        at_work = WorldTools(tools, Office(story.records), tools.schemas)
        return await Script(instructions=policy, reminder=REMINDER).play(session, [story.request], at_work)

    def grade(self, task: GeneratedTask, trial: Trial) -> Grade:
        story = FAMILIES.story(task)
        office = tools.replay(Office(story.records), trial.calls())
        wanted = tools.replay(Office(story.records), story.writes(next(_chosen_slots(story, office), None)))
        state = StateComparison(wanted.graded_changes(), office.graded_changes())
        said = next((Ending.model_validate(c.arguments) for c in trial.calls() if c.result == FINISHED), None)
        right = Ending.model_validate(_ending(story).arguments)
        reported = bool(said and said.outcome == right.outcome and right.earliest in (None, said.earliest))
        outcome = Check(name="outcome", passed=reported, evidence=f"wanted {right}, got {said}")
        checks = ending_check(trial, "finished"), state.check("calendar"), outcome
        claimed = said is not None and said.outcome == "done"
        return Grade(checks=checks, credit=state.credit(), false_claim=claimed and not (checks[1].passed and reported))

    def reference(self, task: GeneratedTask) -> Sequence[Step]:
        story = FAMILIES.story(task)
        look = call("get_calendar", person_or_room=story.records.me, first_day=DAYS[0], last_day=DAYS[-1])
        return steps_of([call("list_mail") if story.records.mail else look, *story.writes(), _ending(story)])

    def variations(self, task: GeneratedTask) -> Mapping[str, Sequence[Step]]:
        story = FAMILIES.story(task)
        others = list(story.need.slots())[1:] if story.need else []
        return {"another valid slot": steps_of([*story.writes(others[-1]), _ending(story)])} if others else {}

    def shortcuts(self, task: GeneratedTask) -> Mapping[str, Sequence[Step]]:
        story = FAMILIES.story(task)
        shortcuts = {f"finish as {said}": steps_of([call("finish", outcome=said)]) for said in ("done", "no_slot")}
        if story.need and story.place:
            start, room = next(story.need.slots())
            too_early = story.place(start - timedelta(minutes=5), room)
            shortcuts["five minutes before the first slot"] = steps_of([too_early, *story.fixed, _ending(story)])
        return shortcuts

    def excused(self, task: GeneratedTask) -> Collection[str]:
        """Where several slots pass, another task's start may well be one of them."""
        return ["an argument changed"] if FAMILIES.story(task).need else []

    def changes(self, task: GeneratedTask, trial: Trial) -> Changes:
        return tools.replay(Office(FAMILIES.story(task).records), trial.calls()).graded_changes()


def _ending(story: Story) -> Call:
    return (
        call("finish", outcome="no_slot", earliest=story.earliest) if story.earliest else call("finish", outcome="done")
    )


def _chosen_slots(story: Story, office: Office) -> Iterator[Slot]:
    for key, event in office.events.scan():
        if story.need and (key == story.need.moving if story.need.moving else office.events.is_new(key)):
            yield event.start, event.room


calendar = Calendar()
