"""Push notifications: a caller that gives a webhook is sent its task, once that has ended."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from a2a.compat.v0_3.conversions import to_compat_task
from a2a.server.context import ServerCallContext
from a2a.server.tasks import PushNotificationConfigStore, PushNotificationEvent, PushNotificationSender, TaskStore
from a2a.server.tasks.push_notification_config_store import normalize_push_notification_config
from a2a.types import Task, TaskPushNotificationConfig, TaskStatusUpdateEvent
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import InvalidParamsError
from google.protobuf.json_format import MessageToDict

from green_agent.core.errors import BadRequest
from green_agent.server.callbacks import Courier

MOST_WEBHOOKS = 10
MAX_WEBHOOK_BYTES = 16 * 2**10
ENDED_TASKS_REMEMBERED = 100


@dataclass
class _Webhook:
    config: TaskPushNotificationConfig
    speaks_v1: bool
    notified: bool = False

    def body(self, task: Task) -> Any:
        if self.speaks_v1:
            return {"task": MessageToDict(task)}
        return to_compat_task(task).model_dump(mode="json", by_alias=True, exclude_none=True)

    @property
    def headers(self) -> dict[str, str]:
        token, authentication = self.config.token, self.config.authentication
        headers = {"X-A2A-Notification-Token": token} if token else {}
        if authentication.credentials:
            headers["Authorization"] = f"{authentication.scheme or 'Bearer'} {authentication.credentials}"
        return headers


class Push(PushNotificationConfigStore, PushNotificationSender):
    """Webhooks hold the caller's secrets, so they are never written to disk."""

    def __init__(self, tasks: TaskStore, courier: Courier) -> None:
        self._tasks = tasks
        self._courier = courier
        self._webhooks: dict[str, dict[str, _Webhook]] = {}
        self._ended: deque[str] = deque()

    async def set_info(
        self, task_id: str, notification_config: TaskPushNotificationConfig, context: ServerCallContext
    ) -> TaskPushNotificationConfig:
        config = normalize_push_notification_config(task_id, notification_config)
        try:
            self._courier.check(config.url)
        except BadRequest as error:
            raise InvalidParamsError(f"Cannot use that webhook: {error}") from None
        if len({*self._webhooks.get(task_id, ()), config.id}) > MOST_WEBHOOKS or config.ByteSize() > MAX_WEBHOOK_BYTES:
            raise InvalidParamsError(f"A task takes {MOST_WEBHOOKS} webhooks of {MAX_WEBHOOK_BYTES // 2**10} kB each.")
        speaks_v1 = "/" not in context.state["method"]
        self._webhooks.setdefault(task_id, {})[config.id] = _Webhook(config, speaks_v1)
        await self._notify_if_ended(task_id)  # A short run may be over before its caller can ask.
        return config

    async def get_info(self, task_id: str, context: ServerCallContext) -> list[TaskPushNotificationConfig]:
        return [webhook.config for webhook in self._webhooks.get(task_id, {}).values()]

    async def delete_info(self, task_id: str, context: ServerCallContext, config_id: str | None = None) -> None:
        self._webhooks.get(task_id, {}).pop(config_id or task_id, None)

    async def send_notification(self, task_id: str, event: PushNotificationEvent) -> None:
        if isinstance(event, TaskStatusUpdateEvent) and task_id in self._webhooks:
            await self._notify_if_ended(task_id)

    async def _notify_if_ended(self, task_id: str) -> None:
        task = await self._tasks.get(task_id, ServerCallContext())
        if not task or task.status.state not in TERMINAL_TASK_STATES:
            return
        for webhook in self._webhooks.get(task_id, {}).values():
            if not webhook.notified:
                webhook.notified = True
                delivery = self._courier.deliver("POST", webhook.config.url, webhook.body(task), webhook.headers)
                self._courier.in_background(delivery)
        self._ended.append(task_id)
        if len(self._ended) > ENDED_TASKS_REMEMBERED:
            self._webhooks.pop(self._ended.popleft(), None)
