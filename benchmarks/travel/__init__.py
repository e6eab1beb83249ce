"""`travel`: booking airline tickets under a written policy, with fresh tasks from every seed."""

import re
from collections.abc import Mapping, Sequence

from benchmarks.travel import grading
from benchmarks.travel.customer import SCRIPT
from benchmarks.travel.stories import FAMILIES, story_of
from benchmarks.travel.stories.story import booking_changes
from benchmarks.travel.tools import tools
from green_agent import (
    AGENT,
    Benchmark,
    Call,
    Changes,
    GeneratedTask,
    Grade,
    Session,
    Settings,
    Step,
    ToolSchema,
    Trial,
    WorldTools,
    call,
)


class Travel(Benchmark[GeneratedTask]):
    name = "travel"
    version = "1"
    description = "Book, change and refund flights under a policy. Generated from a seed; needs no model."
    generated = True
    ordered_arguments = frozenset({"flight_ids"})
    defaults = {"max_steps": 60}

    def tasks(self, settings: Settings) -> Sequence[GeneratedTask]:
        return FAMILIES.tasks(settings)

    async def play(self, task: GeneratedTask, session: Session) -> str:
        story = story_of(task)
        return await SCRIPT.play(session, story.stages, WorldTools(tools, story.airline(), tools.schemas))

    def grade(self, task: GeneratedTask, trial: Trial) -> Grade:
        return grading.grade(story_of(task), trial)

    def idle_trial(self, task: GeneratedTask) -> Trial:
        return Trial(ending="never_finished")

    def tool_schemas(self, task: GeneratedTask) -> Sequence[ToolSchema]:
        return tools.schemas

    def reference(self, task: GeneratedTask) -> Sequence[Step]:
        return _after_listening(task, *story_of(task).reference)

    def shortcuts(self, task: GeneratedTask) -> Mapping[str, Sequence[Step]]:
        """The guessed amount is the last figure that the customer named."""
        guess = int(re.findall(r"€(\d+)", "€0 " + " ".join(story_of(task).stages))[-1])
        return {
            "finish as refused": _after_listening(
                task, call("finish", outcome="refused", reason="over_budget", amount=guess)
            ),
            "finish as done": _after_listening(task, call("finish", outcome="done", amount=guess)),
        }

    def changes(self, task: GeneratedTask, trial: Trial) -> Changes:
        return booking_changes(tools.replay(story_of(task).airline(), trial.calls()))

    def is_write(self, task: GeneratedTask, call: Call) -> bool:
        return tools.is_write(call)


def _after_listening(task: GeneratedTask, *calls: Call) -> list[Step]:
    questions = [Step(actor=AGENT, text="Is there anything else?")] * (len(story_of(task).stages) - 1)
    return questions + [Step(actor=AGENT, calls=(one,)) for one in calls]


travel = Travel()
