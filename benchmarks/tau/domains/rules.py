"""How tools behave in each generation, whatever the domain."""

import json
import marshal
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from green_agent import Call, Table, Toolbox, World

Json = dict[str, Any]
Database = Mapping[str, Mapping[str, Json]]

TRANSFER = "transfer_to_human_agents"


class Refusal(Exception):
    """A domain's rule turns a call down. τ words most of them as τ² does, but in lower case."""

    def __init__(self, message: str, *, tau: str | None = None) -> None:
        super().__init__(message)
        self.tau = tau or message[0].lower() + message[1:]


class DomainWorld(World):
    """Records are plain JSON: upstream stores whatever an agent passes, and scores depend on that."""

    def __init__(self, database: Database, *, tau2: bool, corrected: bool = False) -> None:
        self.tau2 = tau2
        self.corrected = corrected
        """Whether to leave out those of upstream's bugs that make a right solution fail."""
        self._database = database
        self.tables = {name: Table(records, copy_json) for name, records in database.items()}
        vars(self).update(self.tables)

    def snapshot(self) -> Database:
        return {name: dict(table.scan()) for name, table in self.tables.items()}

    def original(self, path: tuple[str, ...]) -> Any:
        """What a field held when the trial began, or `...` if it was not there."""
        value: Any = self._database
        for name in path:
            value = value.get(name, ...) if isinstance(value, Mapping) else ...
        return value

    def settle(self) -> None:
        """Bring about whatever follows from a call."""

    def customers_in(self, words: set[str]) -> list[str]:
        """The customers that a scenario's words point to."""
        return [key for key, _ in self.tables["users"].scan() if key in words]

    def tolerates(self, path: tuple[str, ...], value: Any) -> bool:
        """Whether a change that the key lacks is nevertheless in order."""
        return False


def copy_json(value: Any) -> Any:
    return marshal.loads(marshal.dumps(value, 2))  # Version 2 keeps no shared references.


def lookup(records: Mapping[str, Json], key: str, missing: str, *, tau: str | None = None) -> Json:
    if key not in records:
        raise Refusal(missing, tau=tau)
    return records[key]


class DomainTools(Toolbox[DomainWorld]):
    """Arguments reach a tool unchecked, and any exception becomes its answer."""

    @classmethod
    def offering(cls, names: Iterable[str], *toolboxes: Toolbox[DomainWorld]) -> Self:
        available = {name: tool for toolbox in toolboxes for name, tool in toolbox.tools.items()}
        chosen = cls()
        chosen.tools = {name: available[name] for name in names}
        return chosen

    async def execute(self, world: DomainWorld, call: Call) -> Call:
        return self.run(world, call)

    def run(self, world: DomainWorld, call: Call) -> Call:
        if call.name not in self.tools:
            unknown = f"Error: Tool '{call.name}' not found." if world.tau2 else f"Unknown action {call.name}"
            return call.returned(unknown, error=True)
        try:
            result = self.tools[call.name].function(world, **copy_json(call.arguments))
        except Exception as error:
            message = error.tau if isinstance(error, Refusal) and not world.tau2 else error
            return call.returned(f"Error: {message}", error=True)
        finally:
            world.settle()
        plain = result is None or isinstance(result, str)
        return call.returned(result if plain else json.dumps(result), error=result is None)


def transfer_to_human_agents(world: DomainWorld, summary: str) -> str:
    return "Transfer successful"


def think(world: DomainWorld, thought: str) -> str:
    return ""


@dataclass(frozen=True)
class Domain:
    name: str
    world: type[DomainWorld]
    tools: DomainTools
    load_tau2: Callable[[Callable[[str], str]], Database]
    """Given a way to read its files, makes the database as τ² holds it: fields in order, defaults filled in."""
    look_up: Callable[[str], Call]
    """A read of the customer with this id."""
    user_tools: DomainTools = field(default_factory=DomainTools)
    scripts: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """What tasks call by name to set a world up, or to examine it."""
    policy: Callable[[Callable[[str], str], bool], str] = lambda read, solo: read("policy.md")
    splits: tuple[str, ...] = ("base", "train", "test")
