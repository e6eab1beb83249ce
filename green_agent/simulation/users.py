"""A user played by a language model."""

from collections.abc import Sequence

from green_agent.core.chat import ChatMessage, chat_calls
from green_agent.core.errors import EvaluatorFault
from green_agent.core.session import Model, Move, ToolSchema
from green_agent.core.trial import USER, Step

ATTEMPTS = 3


class ModelUser:
    """The model is the assistant of its own chat, so the agent's speech reaches it in the user's role."""

    def __init__(self, model: Model, system_prompt: str, tools: Sequence[ToolSchema] = ()) -> None:
        self._model = model
        self._tools = tools
        self._chat: list[ChatMessage] = [{"role": "system", "content": system_prompt}]

    async def move(self, heard: Sequence[Step], direction: str | None = None) -> Move:
        """`direction` is added to the system prompt for this one move."""
        for step in heard:
            self._hear(step)
        system, *history = self._chat
        if direction:
            system = {"role": "system", "content": f"{system['content']}\n\n{direction}"}
        for _ in range(ATTEMPTS):
            move = await self._model.complete([system, *history], self._tools)
            if move.calls and self._tools:
                return Move(text=move.text, calls=move.calls)
            if move.text and move.text.strip():
                self._chat.append({"role": "assistant", "content": move.text})
                return Move(text=move.text)
        raise EvaluatorFault(f"The simulated user gave {ATTEMPTS} empty replies in a row.")

    def _hear(self, step: Step) -> None:
        if step.calls:
            self._chat += chat_calls(step.text, step.calls, len(self._chat))
        else:
            self._chat.append({"role": "assistant" if step.actor == USER else "user", "content": step.text})
