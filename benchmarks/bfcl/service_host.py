"""A guest program: BFCL's simulated services, straight from the wheel.

They keep state in module globals, and some calls never return. So the kernel ends a process whose request takes too
much CPU.
"""

import contextlib
import importlib
import json
import resource
import signal
import sys
from collections.abc import Iterator
from typing import Any

PACKAGE = "bfcl_eval.eval_checker.multi_turn_eval.func_source_code"
MODULES = {
    "GorillaFileSystem": "gorilla_file_system",
    "MathAPI": "math_api",
    "MessageAPI": "message_api",
    "TwitterAPI": "posting_api",
    "TicketAPI": "ticket_api",
    "TradingBot": "trading_bot",
    "TravelAPI": "travel_booking",
    "VehicleControlAPI": "vehicle_control",
}
FAILURE = "Error during execution: "
CPU_SECONDS = 2
MEMORY_BYTES = 2**30
LONGEST_ANSWER = 2**22


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """What upstream compares: public attributes, all the way down. A directory's parent does not count."""
    if hasattr(value, "__dict__"):
        value = {name: part for name, part in vars(value).items() if name[0] != "_" and name != "parent"}
    if isinstance(value, dict) and value:
        for key, part in value.items():
            equal = int(key) if isinstance(key, int | float) and key % 1 == 0 else key  # As keys, 2.0 is 2.
            yield from _leaves(part, (*path, key if isinstance(key, str) else f"<{equal!r}>"))
    else:
        yield path, json.dumps(sorted(value, key=repr) if isinstance(value, set) else value, default=repr)


class Services:
    def __init__(self, classes: dict[str, Any], configs: dict[str, Any], long_context: bool) -> None:
        self._instances = {name: classes[name]() for name in configs}
        for name, instance in self._instances.items():
            if hasattr(instance, "_load_scenario"):
                instance._load_scenario(configs[name], long_context=long_context)
        self._initial = dict(_leaves(self._instances, ()))

    def call(self, service: str, name: str, arguments: dict[str, Any]) -> str:
        try:
            result = getattr(self._instances[service], name)(**arguments)
            with contextlib.suppress(TypeError, ValueError):
                return json.dumps(result) if isinstance(result, dict) else str(result)
            return str(result)
        except Exception as error:
            return f"{FAILURE}{error}"

    def changes(self) -> list[tuple[tuple[str, ...], Any]]:
        now, initial = dict(_leaves(self._instances, ())), self._initial
        gone = [(path, "(absent)") for path in initial if path not in now]
        respelled = [(path, json.loads(text)) for path, text in now.items() if text != initial.get(path)]
        return gone + [
            (path, new) for path, new in respelled if path not in initial or new != json.loads(initial[path])
        ]


def prepare(wheel: str) -> Any:
    sys.path.append(wheel)
    classes = {name: getattr(importlib.import_module(f"{PACKAGE}.{module}"), name) for name, module in MODULES.items()}

    async def handle(line: Any) -> None:
        with contextlib.suppress(ValueError):  # macOS has no such limit.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        services = Services(classes, *await line.inbox.get())
        answer: Any = None
        while len(str(answer)) < LONGEST_ANSWER:
            await line.send(answer)
            request = await line.inbox.get()
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            answer = services.call(*request) if request else services.changes()

    return handle
