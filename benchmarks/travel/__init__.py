"""`travel`: booking airline tickets under a written policy, with fresh tasks from every seed."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

from benchmarks.travel import grading
from benchmarks.travel.customer import Customer, Desk, Referee
from benchmarks.travel.stories import TASKS_A_ROUND, TravelTask, list_tasks, story_of
from benchmarks.travel.stories.story import booking_changes, call
from benchmarks.travel.tools import tools
from green_agent import AGENT, USER, Benchmark, Call, Changes, Grade, Session, Settings, Step, Trial, converse

DEFAULT_TASKS = 120
POLICY = (files(__name__) / "policy.md").read_text(encoding="utf-8")


class Travel(Benchmark[TravelTask]):
    name = "travel"
    version = "1"
    description = "Book, change and refund flights under a policy. Generated from a seed; needs no model."
    generated = True
    ordered_arguments = frozenset({"flight_ids"})
    defaults = {"max_steps": 60}

    def tasks(self, settings: Settings) -> Sequence[TravelTask]:
        named = (re.fullmatch(r".*-(\d{1,4})", task_id) for task_id in settings.task_ids or ())
        rounds = max((int(match[1]) for match in named if match), default=0)
        counts = DEFAULT_TASKS, settings.num_tasks or 0, settings.num_instances or 0, rounds * TASKS_A_ROUND
        return list_tasks(settings.seed, max(counts))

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

    def reference(self, task: TravelTask) -> Sequence[Step]:
        return _after_listening(task, *story_of(task).reference)

    def shortcuts(self, task: TravelTask) -> Mapping[str, Sequence[Step]]:
        """The guessed amount is the last figure that the customer named."""
        guess = int(re.findall(r"€(\d+)", "€0 " + " ".join(story_of(task).stages))[-1])
        return {
            "finish as refused": _after_listening(
                task, call("finish", outcome="refused", reason="over_budget", amount=guess)
            ),
            "finish as done": _after_listening(task, call("finish", outcome="done", amount=guess)),
        }

    def changes(self, task: TravelTask, trial: Trial) -> Changes:
        return booking_changes(tools.replay(story_of(task).airline(), trial.calls()))

    def is_write(self, task: TravelTask, call: Call) -> bool:
        return tools.is_write(call)


def _after_listening(task: TravelTask, *calls: Call) -> list[Step]:
    questions = [Step(actor=AGENT, text="Is there anything else?")] * (len(story_of(task).stages) - 1)
    return questions + [Step(actor=AGENT, calls=(one,)) for one in calls]


travel = Travel()
