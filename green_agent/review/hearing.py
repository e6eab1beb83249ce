"""The review of one passed trial, after the protocol of agon: critics attack it, and a defender answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from green_agent.analysis.disputes import Entry, Event, Witness, dispute_id
from green_agent.core.errors import EvaluatorFault, ModelDenied
from green_agent.core.judge import Judge, read_form
from green_agent.grading.exhibits import is_quoted, prompt

WITNESS = """\
"witness": {"step": <a step's number, or null>, "quotation": "<exact words of the transcript, or null>", "field": \
"<a key of changed_state, or null>"}"""
ATTACK = """\
An automatic grader passed this trial of an AI agent. You look for a reason why it should not have. Declare one topic \
that is not among topics_taken, and attack the trial on it. Your witness will be checked by a program. If you find \
nothing, leave the claim empty."""
DEFEND = """\
An automatic grader passed this trial of an AI agent, and a critic attacks that. Concede if the critic is right that \
the trial should have failed. Otherwise rebut the critic's latest words."""
PRESS = """\
You attacked a trial that an automatic grader had passed, and the defender has answered. Withdraw if that answer is \
right. Otherwise press on, with a witness, which a program will check."""


class _Attack(BaseModel):
    topic: str = Field(pattern=r"\S", max_length=100)
    claim: str | None = None
    witness: Witness | None = None


class _Defence(BaseModel):
    move: Literal["concede", "rebut"]
    reason: str = Field(pattern=r"\S")


class _Answer(BaseModel):
    move: Literal["withdraw", "press"]
    reason: str = Field(pattern=r"\S")
    witness: Witness | None = None


@dataclass
class Hearing:
    """Each model call stands alone. Critics share nothing but the names of the topics that are taken."""

    review: int
    task_id: str
    attempt: int
    exhibits: dict[str, Any]
    """The `transcript` and the `changed_state`."""
    critic: Judge
    defender: Judge
    record: Callable[[Entry], Awaitable[None]]
    _topics: list[str] = field(default_factory=list)

    async def hear(self, critics: int, rounds: int) -> None:
        for number in range(1, critics + 1):
            exchange: list[Entry] = []
            note = partial(self._note, number, exchange)
            try:
                await self._exchange(exchange, note, rounds)
            except ModelDenied:
                raise
            except EvaluatorFault as error:
                await note("model failed", str(error))

    async def _exchange(self, exchange: Sequence[Entry], note: Callable[..., Awaitable[None]], rounds: int) -> None:
        form = f'{{"topic": "<a few words>", "claim": "<why it should fail>", {WITNESS}}}'
        attack = await self.critic.ask(prompt(ATTACK, form, **self.exhibits, topics_taken=self._topics), self._attack)
        self._topics.append(attack.topic)
        if not (attack.claim and attack.witness):
            return await note("no attack", "", topic=attack.topic)
        await note("attack", attack.claim, attack.witness, attack.topic)
        for _ in range(rounds):
            form = '{"reason": "<a sentence or two>", "move": <"concede" or "rebut">}'
            defence = await self.defender.ask(self._prompt(DEFEND, form, exchange), partial(read_form, _Defence))
            await note("conceded" if defence.move == "concede" else "rebuttal", defence.reason)
            if defence.move == "concede":
                return None
            form = f'{{"reason": "<a sentence or two>", "move": <"withdraw" or "press">, {WITNESS}}}'
            answer = await self.critic.ask(self._prompt(PRESS, form, exchange), self._answer)
            await note("withdrawn" if answer.move == "withdraw" else "pressed", answer.reason, answer.witness)
            if answer.move == "withdraw":
                return None
        await note("unresolved", "")

    def _prompt(self, task: str, form: str, exchange: Sequence[Entry]) -> Any:
        said = [
            entry.model_dump(include={"event", "topic", "text", "witness"}, exclude_none=True) for entry in exchange
        ]
        return prompt(task, form, **self.exhibits, dispute=said)

    def _attack(self, text: str) -> _Attack:
        attack = read_form(_Attack, text)
        if attack.topic.strip().casefold() in (topic.strip().casefold() for topic in self._topics):
            raise ValueError("that topic is taken")
        attack.witness = self._verified(attack.witness) if attack.claim else None
        return attack

    def _answer(self, text: str) -> _Answer:
        answer = read_form(_Answer, text)
        answer.witness = self._verified(answer.witness) if answer.move == "press" else None
        return answer

    def _verified(self, witness: Witness | None) -> Witness:
        """A quotation gets the step that it is from."""
        if not (witness and (witness.step is not None or witness.quotation or witness.field)):
            raise ValueError("it has no witness")
        if witness.field and witness.field not in self.exhibits["changed_state"]:
            raise ValueError("the witness's field is no key of changed_state")
        steps = [step for step in self.exhibits["transcript"].get("steps", ()) if witness.step in (None, step["step"])]
        if witness.step is not None and not steps:
            raise ValueError("the witness's step does not exist")
        if not witness.quotation:
            return witness
        if not (source := next((step for step in steps if is_quoted(witness.quotation, step)), None)):
            raise ValueError("the witness's quotation is not in the transcript, or not in that step")
        return witness.model_copy(update={"step": source["step"]})

    async def _note(
        self,
        critic: int,
        exchange: list[Entry],
        event: Event,
        text: str,
        witness: Witness | None = None,
        topic: str = "",
    ) -> None:
        opening = exchange[0].witness if exchange else witness
        entry = Entry(
            entry_id=f"{self.review}/{self.task_id}/{self.attempt}/{critic}/{len(exchange) + 1}",
            task_id=self.task_id,
            attempt=self.attempt,
            event=event,
            dispute_id=dispute_id(self.task_id, self.attempt, opening) if opening else None,
            topic=topic,
            text=text,
            witness=witness,
        )
        exchange.append(entry)
        await self.record(entry)
