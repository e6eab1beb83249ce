"""Pairing a trial's calls with the reference calls, and counting what is left over."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.calls import CallCounts, CallKey, ExpectedCall
from green_agent.core.changes import normalised, spelling
from green_agent.core.trial import Call, Trial

logger = logging.getLogger(__name__)

Schema = Mapping[str, Any]
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


def pair_calls(expected: Sequence[ExpectedCall], calls: Sequence[Call]) -> dict[int, int]:
    """As many pairs as there can be, whatever the order: the position of a call → that of the one it answers."""
    fitting = [[n for n, call in enumerate(calls) if call.name == one.name and one.accepts(call)] for one in expected]
    pairs: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for position in fitting[wanted]:
            if position not in tried:
                tried.add(position)
                if position not in pairs or place(pairs[position], tried):
                    pairs[position] = wanted
                    return True
        return False

    for wanted in range(len(expected)):
        place(wanted, set())
    return pairs


def count_calls(benchmark: Benchmark[Any], task: Task, trial: Trial) -> CallCounts | None:
    """None where the benchmark has no reference calls. This never raises, since a diagnostic must cost no trial."""
    try:
        key = benchmark.call_key(task)
        return _count(benchmark, task, trial, key) if key else None
    except Exception as error:
        logger.warning("No call-level figures for task %s: %r", task.id, error)
        return None


def _count(benchmark: Benchmark[Any], task: Task, trial: Trial, key: CallKey) -> CallCounts:
    calls = [call for step in trial.steps if step.actor in benchmark.roles and not step.preset for call in step.calls]
    schemas = {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in key.schemas or ()}
    expected = [
        _like(one, schemas.get(one.name, {}), benchmark.ordered_arguments) if isinstance(one, Call) else one
        for one in key.calls
    ]
    right = pair_calls(expected, calls)
    answered = set(right.values())
    open_names = [one.name for position, one in enumerate(expected) if position not in answered]
    near = invented = invalid = repeated = needless = 0
    earlier: dict[tuple[str, str], str | None] = {}
    for position, call in enumerate(calls):
        identity = call.name, spelling(call.arguments)
        if position in right:
            pass
        elif key.schemas is not None and call.name not in schemas:
            invented += 1
        else:
            invalid += not _valid({"additionalProperties": not schemas, **schemas.get(call.name, {})}, call.arguments)
            writes = benchmark.is_write(task, call)
            if identity in earlier and (writes or earlier[identity] == call.result):
                repeated += 1
            elif call.name in open_names:
                open_names.remove(call.name)
                near += 1
            else:
                needless += writes or key.exhaustive
        earlier[identity] = call.result
    return CallCounts(
        expected=len(expected),
        right_function=len(right) + near,
        right_arguments=len(right),
        made=len(calls),
        invented_functions=None if key.schemas is None else invented,
        invalid_arguments=None if key.schemas is None else invalid,
        repeated=repeated,
        needless=needless,
    )


def _like(reference: Call, schema: Schema, ordered: Collection[str]) -> ExpectedCall:
    """The same arguments, however numbers are spelt, lists are ordered, and defaults are given or left out."""

    def filled(call: Call) -> Any:
        defaults = {name: part["default"] for name, part in schema.get("properties", {}).items() if "default" in part}
        return normalised(defaults | call.arguments, ordered)

    return ExpectedCall(
        reference.name, lambda call: call.arguments == reference.arguments or filled(call) == filled(reference)
    )


def _valid(schema: Schema, value: Any) -> bool:
    """Types, choices, and missing or unknown names. A whole JSON Schema validator costs more than a short trial."""
    kind = schema.get("type")
    if isinstance(kind, str) and type(value) not in _JSON_TYPES.get(kind, (type(value),)):
        return False
    if "anyOf" in schema:
        return any(_valid(choice, value) for choice in schema["anyOf"])
    if isinstance(value, list):
        return all(_valid(schema.get("items", {}), item) for item in value)
    if isinstance(value, dict):
        known, open_ended = schema.get("properties", {}), schema.get("additionalProperties") is not False
        complete = all(name in value for name in schema.get("required", ()))
        return complete and all(
            _valid(known[name], item) if name in known else open_ended for name, item in value.items()
        )
    return value in schema.get("enum", (value,))
