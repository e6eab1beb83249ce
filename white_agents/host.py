"""What the bundled participants share: one responder for each A2A context."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from a2a.helpers import new_task, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.types import TaskState
from a2a.utils.errors import UnsupportedOperationError
from starlette.applications import Starlette

from agent_cards import load_card
from green_agent import BadRequest, EvaluatorFault, File
from green_agent.core.errors import ModelDenied
from green_agent.core.trial import Usage
from green_agent.hosting import a2a_app

MOST_CONTEXTS = 10_000  # A2A does not say when a conversation is over, so the stalest ones are dropped.


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage | None = None


Responder = Callable[[str, Sequence[File]], Awaitable[Answer]]


class _Executor(AgentExecutor):
    def __init__(self, new_responder: Callable[[], Responder]) -> None:
        self._new_responder = new_responder
        self._responders: OrderedDict[str | None, Responder] = OrderedDict()

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        responder = self._responders.pop(context.context_id, None) or self._new_responder()
        self._responders[context.context_id] = responder
        if len(self._responders) > MOST_CONTEXTS:
            self._responders.popitem(last=False)
        attached = [part for part in context.message.parts if part.raw] if context.message else []
        files = [File(name=part.filename, media_type=part.media_type, content=part.raw) for part in attached]
        try:
            answer = await responder(context.get_user_input(), files)
        except EvaluatorFault as error:  # Here the model that failed is the participant's own.
            state = (
                TaskState.TASK_STATE_AUTH_REQUIRED if isinstance(error, ModelDenied) else TaskState.TASK_STATE_FAILED
            )
            task = new_task(str(context.task_id), str(context.context_id), state)
            task.status.message.CopyFrom(new_text_message(str(error)))
            return await event_queue.enqueue_event(task)
        message = new_text_message(answer.text, context_id=context.context_id)
        if answer.usage:
            message.metadata.update({"usage": answer.usage.model_dump()})
        await event_queue.enqueue_event(message)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError


def white_app(name: str, url: str, new_responder: Callable[[], Responder], /, **card_fields: str) -> Starlette:
    return a2a_app({**load_card(name), **card_fields}, url, _Executor(new_responder))


def refuse_model(name: str, model: str | None) -> None:
    if model:
        raise BadRequest(f"The {name} agent takes no model.")
