"""`travel`: booking airline tickets under a written policy, with fresh tasks from every seed."""

from collections.abc import Sequence
from importlib.resources import files

from benchmarks.travel import grading
from benchmarks.travel.customer import Customer, Desk, Referee
from benchmarks.travel.stories import TravelTask, list_tasks, story_of
from green_agent import AGENT, USER, Benchmark, Grade, Session, Settings, Trial, converse

DEFAULT_TASKS = 120
POLICY = (files(__name__) / "policy.md").read_text(encoding="utf-8")


class Travel(Benchmark[TravelTask]):
    name = "travel"
    version = "1"
    description = "Book, change and refund flights under a policy. Generated from a seed; needs no model."
    generated = True
    defaults = {"max_steps": 60}

    def tasks(self, settings: Settings) -> Sequence[TravelTask]:
        return list_tasks(settings.seed, max(DEFAULT_TASKS, settings.num_tasks or 0, settings.num_instances or 0))

    async def play(self, task: TravelTask, session: Session) -> str:
        assert session.settings.max_steps
        story = story_of(task)
        customer = Customer(story.stages, session.user_model)
        desk = Desk(story, customer)
        agent = session.participant(instructions=POLICY, tools=desk)
        session.preset(AGENT, "Welcome to Larkspur Air. How can I help?")
        referee = Referee(customer, desk, session.settings.max_steps)
        return await converse(session, session.seat(USER, customer), agent, referee)

    def grade(self, task: TravelTask, trial: Trial) -> Grade:
        return grading.grade(story_of(task), trial)

    def idle_trial(self, task: TravelTask) -> Trial:
        return Trial(ending="never_finished")


travel = Travel()
