"""The tasks of both generations in one form, read from upstream's files."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.tau.domains.rules import Json
from green_agent import AGENT, USER, Call, Step, Task


@dataclass(frozen=True)
class Action:
    """One call of a task's key."""

    actor: str
    call: Call
    compared: Sequence[str] | None = None
    """The arguments that an ACTION check compares."""


@dataclass(frozen=True)
class Assertion:
    call: Call
    expected: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario(Task):
    instructions: str
    """What the simulated user is told."""
    key: tuple[Action, ...]
    outputs: tuple[str, ...]
    """Values that the agent has to tell the user."""
    basis: frozenset[str] = frozenset({"DB", "COMMUNICATE"})
    """The kinds of check that the published reward counts."""
    assertions: tuple[Assertion, ...] = ()
    claims: tuple[str, ...] = ()
    """Statements about the conversation, for a judge."""
    ticket: str | None = None
    set_up: tuple[Call, ...] = ()
    history: tuple[Step, ...] = ()


def read_tau_task(task: Json) -> Scenario:
    key = tuple(Action(AGENT, Call(name=action["name"], arguments=action["kwargs"])) for action in task["actions"])
    return Scenario(id=str(task["id"]), instructions=task["instruction"], key=key, outputs=tuple(task["outputs"]))


def read_tau2_task(task: Json) -> Scenario:
    criteria, start = task["evaluation_criteria"], task.get("initial_state") or {}
    basis = frozenset(criteria.get("reward_basis", Scenario.basis))
    if criteria.get("actions") is None and criteria.get("env_assertions") is None:
        basis -= {"DB"}
    patches = [Call(name="patch", arguments=data) for data in [start.get("initialization_data")] if data]
    return Scenario(
        id=task["id"],
        instructions=_user_instructions(task["user_scenario"]),
        key=tuple(map(_action, criteria.get("actions") or ())),
        outputs=tuple(criteria.get("communicate_info") or ()),
        basis=basis,
        assertions=tuple(
            Assertion(_script(a), a.get("assert_value", True)) for a in criteria.get("env_assertions") or ()
        ),
        claims=tuple(criteria.get("nl_assertions") or ()) if "NL_ASSERTION" in basis else (),
        ticket=task.get("ticket"),
        set_up=(*patches, *map(_script, start.get("initialization_actions") or ())),
        history=_history(start.get("message_history") or ()),
    )


def _actor(role: str) -> str:
    return USER if role == "user" else AGENT


def _action(action: Json) -> Action:
    call = Call(name=action["name"], arguments=action["arguments"])
    return Action(_actor(action.get("requestor", "assistant")), call, action.get("compare_args"))


def _script(entry: Json) -> Call:
    return Call(name=entry["func_name"], arguments=entry["arguments"])


def _history(messages: Sequence[Json]) -> tuple[Step, ...]:
    results = {message["id"]: message["content"] for message in messages if message["role"] == "tool"}
    return tuple(
        Step(
            actor=_actor(message["role"]),
            text=message.get("content"),
            calls=tuple(Call(**call, result=results[call["id"]]) for call in message.get("tool_calls") or ()),
            preset=True,
        )
        for message in messages
        if message["role"] != "tool"
    )


def _user_instructions(scenario: Json) -> str:
    instructions = scenario["instructions"]
    if not isinstance(instructions, str):
        keys = ("reason_for_call", "known_info", "unknown_info", "task_instructions")
        sections = _sections({key.replace("_", " ").capitalize(): instructions.get(key) for key in keys})
        instructions = f"Domain: {instructions['domain']}\n{sections}"
    return _sections({"Persona": scenario.get("persona"), "Instructions": instructions})


def _sections(bodies: dict[str, str | None]) -> str:
    tab = "\t"
    return "\n".join(f"{title}:\n{textwrap.indent(body, tab)}" for title, body in bodies.items() if body is not None)
