"""A dialogue with a user who follows a script, never reads the agent's prose and never hangs up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from green_agent.core.session import Model, Move, Session, Tools, ToolSchema
from green_agent.core.trial import AGENT, USER, Call, Step
from green_agent.simulation.dialogue import converse
from green_agent.simulation.users import ModelUser

FINISHED = "The conversation is over."
"""What the tool returns with which an agent ends the conversation."""
MOST_REMINDERS = 2
CUE = "Your cue: say the following in your own words, keeping every name, number, date and condition.\n{}"


@dataclass(frozen=True, kw_only=True)
class Script:
    """Any speech releases the user's next line, and so does finishing while lines are left."""

    instructions: str
    """For the agent."""
    reminder: str
    """What the user says once the lines have run out."""
    user: str = "The user"
    greeting: str | None = None
    """Put into the agent's mouth before the first line."""
    persona: str | None = None
    """The system prompt with which the run's `user_llm`, if it has one, puts the lines into its own words."""

    async def play(self, session: Session, lines: Iterable[str], tools: Tools) -> str:
        """In a fresh context. Each line is drawn when it is due, so a generator can look at the world first.

        Ends as `finished`, `never_finished`, `unusable_action` or `max_steps`, which counts the agent's messages.
        """
        dialogue = _Dialogue(self, lines, tools, session.user_model, session.settings.max_steps)
        agent = session.participant(instructions=self.instructions, tools=dialogue)
        user = session.seat(USER, dialogue)
        if self.greeting:
            session.preset(AGENT, self.greeting)
        return await converse(session, user, agent, dialogue.referee, opening=None if self.greeting else ())


class _Dialogue:
    """The user, the agent's tools and the referee, which all need to know how far the script has got."""

    def __init__(
        self, script: Script, lines: Iterable[str], tools: Tools, model: Model | None, max_steps: int | None
    ) -> None:
        self._script, self._lines, self._tools, self._max_steps = script, iter(lines), tools, max_steps
        self._voice = ModelUser(model, script.persona) if model and script.persona else None
        self._steps = self._reminders = 0
        self._finished = False

    async def move(self, heard: Sequence[Step]) -> Move:
        line = next(self._lines, None)
        self._reminders += line is None
        return await self._say(line or self._script.reminder, heard)

    async def _say(self, line: str, heard: Sequence[Step]) -> Move:
        return await self._voice.move(heard, CUE.format(line)) if self._voice else Move(text=line)

    @property
    def schemas(self) -> Sequence[ToolSchema]:
        return self._tools.schemas

    async def execute(self, call: Call) -> Call:
        if self._finished:
            return call.model_copy(update={"result": "Error: the conversation is over", "error": True, "skipped": True})
        done = await self._tools.execute(call)
        if done.result == FINISHED and (line := next(self._lines, None)):
            more = await self._say(line, [Step(actor=AGENT, text="Is there anything else?")])
            return call.returned(f"Not finished. {self._script.user} says: {more.text}")
        self._finished = done.result == FINISHED
        return done

    def referee(self, step: Step) -> str | None:
        if step.actor != AGENT:
            return None
        self._steps += 1
        if self._finished:
            return "finished"
        if not step.calls and self._reminders >= MOST_REMINDERS:
            return "never_finished"
        return "max_steps" if self._steps == self._max_steps else None
