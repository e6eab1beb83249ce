"""The customer: gives out a story's stages one by one, never reads the agent's prose and never hangs up."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.travel.stories.story import Story
from benchmarks.travel.tools import FINISHED, tools
from green_agent import AGENT, Call, Model, ModelUser, Move, Step

GO_AHEAD = (
    "I have nothing to add, and all that I said still stands. "
    "Please go ahead as far as that and your policy allow, and call `finish` when you are done."
)
SPEECHES_AFTER_LAST_STAGE = 3

ACTOR_PROMPT = """\
You are a customer of Larkspur Air, talking to its booking agent. Reply with the customer's next message alone.
You know only what you have said so far and what your cue says. Invent nothing, accept no offer that departs
from what you asked for, and never end the conversation."""
CUE = "Your cue: say the following in your own words, keeping every name, number, date and condition.\n{}"


class Customer:
    """With a model, the same stages are put into its words."""

    def __init__(self, stages: Sequence[str], model: Model | None) -> None:
        self.stages_left = list(stages)
        self._actor = ModelUser(model, ACTOR_PROMPT) if model else None

    async def move(self, heard: Sequence[Step]) -> Move:
        line = self.stages_left.pop(0) if self.stages_left else GO_AHEAD
        return await self._actor.move(heard, CUE.format(line)) if self._actor else Move(text=line)


class Desk:
    """The tools of one trial. `finish` counts only once the customer has said everything."""

    schemas = property(lambda self: tools.schemas)

    def __init__(self, story: Story, customer: Customer) -> None:
        self._airline = story.airline()
        self._customer = customer
        self.closed = False

    async def execute(self, call: Call) -> Call:
        if self.closed:
            return call.model_copy(update={"result": "Error: the conversation is over", "error": True, "skipped": True})
        done = tools.run(self._airline, call)
        if done.result == FINISHED and self._customer.stages_left:
            more = await self._customer.move([Step(actor=AGENT, text="Is there anything else?")])
            return call.returned(f"Not finished. The customer says: {more.text}")
        self.closed = done.result == FINISHED
        return done


@dataclass
class Referee:
    """A step is one message of the agent's."""

    customer: Customer
    desk: Desk
    max_steps: int
    steps: int = 0
    late_speeches: int = 0

    def __call__(self, step: Step) -> str | None:
        if step.actor != AGENT:
            return None
        self.steps += 1
        self.late_speeches += not step.calls and not self.customer.stages_left
        if self.desk.closed:
            return "finished"
        if self.late_speeches >= SPEECHES_AFTER_LAST_STAGE:
            return "never_finished"
        return "max_steps" if self.steps >= self.max_steps else None
