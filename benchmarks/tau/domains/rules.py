"""How tools behave in each generation, whatever the domain."""

import json
import marshal
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from green_agent import Call, Table, Toolbox, World

Json = dict[str, Any]


class Refusal(Exception):
    """A domain's rule turns a call down. τ words most of them as τ² does, but in lower case."""

    def __init__(self, message: str, *, tau: str | None = None) -> None:
        super().__init__(message)
        self.tau = tau or message[0].lower() + message[1:]


class DomainWorld(World):
    """Records are plain JSON: upstream stores whatever an agent passes, and scores depend on that."""

    def __init__(self, database: Mapping[str, Mapping[str, Json]], *, tau2: bool) -> None:
        self.tau2 = tau2
        for name, records in database.items():
            setattr(self, name, Table(records, copy_json))


def copy_json(value: Any) -> Any:
    return marshal.loads(marshal.dumps(value, 2))  # Version 2 keeps no shared references.


def lookup(records: Mapping[str, Json], key: str, missing: str, *, tau: str | None = None) -> Json:
    if key not in records:
        raise Refusal(missing, tau=tau)
    return records[key]


class Tau2Toolbox(Toolbox[DomainWorld]):
    """Arguments reach a tool unchecked, and any exception becomes its answer."""

    def run(self, world: DomainWorld, call: Call) -> Call:
        try:
            if call.name not in self.tools:
                raise Refusal(f"Tool '{call.name}' not found.")
            result = self.tools[call.name].function(world, **copy_json(call.arguments))
        except Exception as error:
            return call.returned(f"Error: {error}", error=True)
        return call.returned(result if isinstance(result, str) else json.dumps(result))


def transfer_to_human_agents(world: DomainWorld, summary: str) -> str:
    return "Transfer successful"


@dataclass(frozen=True)
class Domain:
    name: str
    tools: Toolbox[Any]
    world: Callable[..., DomainWorld]
    load_tau2: Callable[[Json], Json]
    """Turns the stored database into the one that τ² works on: fields in its order, defaults filled in."""
