"""What the three benchmarks share: generation from a seed, and the tools for people, mail and to-dos."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from typing import Any, Generic, TypeVar

from benchmarks.office.world import Mail, Office, Todo
from green_agent import (
    AGENT,
    Benchmark,
    Call,
    Families,
    GeneratedTask,
    Settings,
    Step,
    Table,
    Toolbox,
    ToolError,
    ToolSchema,
    Trial,
)

StoryT = TypeVar("StoryT")
RecordT = TypeVar("RecordT")

REMINDER = "I have nothing to add. Please go ahead, and call `finish` when you are done."


class OfficeBenchmark(Benchmark[GeneratedTask], Generic[StoryT]):
    version = "1"
    generated = True
    defaults = {"max_steps": 40}
    free_arguments = frozenset({"title", "subject", "body", "memo"})
    families: Families[StoryT]
    tools: Toolbox[Office]

    def tasks(self, settings: Settings) -> Sequence[GeneratedTask]:
        return self.families.tasks(settings)

    def idle_trial(self, task: GeneratedTask) -> Trial:
        return Trial(ending="never_finished")

    def tool_schemas(self, task: GeneratedTask) -> Sequence[ToolSchema]:
        return self.tools.schemas

    def is_write(self, task: GeneratedTask, call: Call) -> bool:
        return self.tools.is_write(call)


def steps_of(calls: Sequence[Call], role: str = AGENT) -> list[Step]:
    return [Step(actor=role, calls=(one,)) for one in calls]


def existing(table: Table[RecordT], key: str) -> RecordT:
    if key not in table:
        raise ToolError(f"there is no record with the id {key!r}")
    return table[key]


def person_id(office: Office, given: str) -> str:
    """From an id, a name or an address."""
    for key, person in office.records.people.items():
        if given.strip().lower() in (key, person.name.lower(), person.email):
            return key
    raise ToolError(f"there is nobody called {given!r}")


desk = Toolbox[Office]()


@desk.reads
def list_people(office: Office) -> dict[str, Any]:
    """Everybody in the company, by id. Working hours are in each person's own local time, Monday to Friday."""
    return {key: asdict(person) for key, person in office.records.people.items()}


@desk.reads
def list_mail(office: Office) -> dict[str, Any]:
    """The sender and subject of each mail in the user's mailbox, by id, oldest first."""
    return {key: {"sender": mail.sender, "subject": mail.subject} for key, mail in office.mail.scan()}


@desk.reads
def read_mail(office: Office, mail_id: str) -> Mail:
    """One mail, whole."""
    return existing(office.mail, mail_id)


@desk.writes
def add_todo(office: Office, title: str, owner: str, due: date) -> dict[str, str]:
    """Give a person a to-do."""
    return {"id": office.add(office.todos, Todo(title, person_id(office, owner), due))}


@desk.writes
def remove_todo(office: Office, todo_id: str) -> str:
    """Take a to-do back."""
    existing(office.todos, todo_id)
    del office.todos[todo_id]
    return "Removed."
