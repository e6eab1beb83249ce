"""τ² tasks, read from upstream's files."""

import textwrap
from dataclasses import dataclass

from benchmarks.tau.domains.rules import Json
from green_agent import Call, Task


@dataclass(frozen=True, kw_only=True)
class Scenario(Task):
    instructions: str
    """What the simulated user is told."""
    key: tuple[Call, ...]
    assertions: tuple[str, ...]
    """Statements about the conversation, for a judge."""


def read_tau2_task(task: Json) -> Scenario:
    criteria = task["evaluation_criteria"]
    judged = "NL_ASSERTION" in criteria["reward_basis"]
    return Scenario(
        id=task["id"],
        instructions=_user_instructions(task["user_scenario"]),
        key=tuple(Call(name=action["name"], arguments=action["arguments"]) for action in criteria["actions"]),
        assertions=tuple(criteria["nl_assertions"] or ()) if judged else (),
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
