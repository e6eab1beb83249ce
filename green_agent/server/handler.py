"""The one place where we answer otherwise than the SDK would."""

from a2a.helpers import get_text_parts, new_text_message, new_text_part
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.types import Message, SendMessageRequest, Task

from green_agent.server.request import wants_message


class Handler(DefaultRequestHandler):
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Message | Task:
        task: Task = await super().on_message_send(params, context)
        if params.configuration.return_immediately or not wants_message(get_text_parts(params.message.parts)):
            return task
        texts = get_text_parts((task.artifacts[0] if task.artifacts else task.status.message).parts)
        message = new_text_message("\n\n".join(texts), context_id=task.context_id, task_id=task.id)
        message.parts.extend(new_text_part(row, media_type="application/json") for row in texts[1:])
        return message
