"""τ²'s small test domain."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from benchmarks.tau.domains.rules import (
    Database,
    Domain,
    DomainTools,
    DomainWorld,
    Json,
    lookup,
    transfer_to_human_agents,
)
from green_agent import Call, Table


class Todo(BaseModel):
    task_id: str
    title: str
    description: str | None
    status: str = "pending"


class Office(DomainWorld):
    tasks: Table[Json]
    users: Table[Json]
    notifications: Table[Json]

    def customers_in(self, words: set[str]) -> list[str]:
        return list(self.users)

    def task(self, task_id: str) -> Json:
        return lookup(self.tasks, task_id, f"Task {task_id} not found")

    def notification(self, notification_id: str) -> Json:
        return lookup(self.notifications, notification_id, f"Notification {notification_id} not found")


tools, user_tools = DomainTools(), DomainTools()
tools.reads(transfer_to_human_agents)


@tools.reads
def get_users(office: Office) -> list[Json]:
    return list(office.users.values())


@tools.writes
def create_task(office: Office, user_id: str, title: str, description: str | None = None) -> Json:
    user = lookup(office.users, user_id, f"User {user_id} not found")
    task_id = f"task_{len(office.tasks) + 1}"
    office.tasks[task_id] = Todo(task_id=task_id, title=title, description=description).model_dump()
    user["tasks"].append(task_id)
    return office.tasks[task_id]


@tools.writes
def update_task_status(office: Office, task_id: str, status: str) -> Json:
    office.task(task_id)["status"] = status
    return office.task(task_id)


@user_tools.reads
def check_notifications(office: Office) -> list[Json]:
    return list(office.notifications.values())


@user_tools.writes
def dismiss_notification(office: Office, notification_id: str) -> str:
    office.notification(notification_id)["status"] = "read"
    return f"Notification {notification_id} dismissed"


def _add_notification(office: Office, notification_id: str, message: str, task_id: str | None = None) -> None:
    record = {"notification_id": notification_id, "message": message, "status": "unread", "task_id": task_id}
    office.notifications[notification_id] = record


def _patch(office: Office, agent_data: Database) -> None:
    for table, records in agent_data.items():
        for key, fields in records.items():
            office.tables[table][key] = office.tables[table].get(key, {}) | fields
    del office.tables["notifications"]  # Upstream's bug, kept: the agent's data takes the place of the user's.


def _load_tau2(read: Callable[[str], str]) -> Database:
    return {**json.loads(read("db.json")), **json.loads(read("user_db.json"))}


_SCRIPTS: dict[str, Callable[..., Any]] = {
    "patch": _patch,
    "add_notification": _add_notification,
    "assert_task_status": lambda office, task_id, expected_status: office.task(task_id)["status"] == expected_status,
    "assert_notification_status": lambda office, notification_id, expected_status: (
        office.notification(notification_id)["status"] == expected_status
    ),
}

MOCK = Domain(
    "mock", Office, tools, _load_tau2, lambda key: Call(name="get_users"), user_tools, _SCRIPTS, splits=("base",)
)
