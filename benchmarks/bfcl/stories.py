"""A multi-turn task, parsed: its turns, its key, and the functions that it offers when."""

import ast
import json
import re
from dataclasses import dataclass
from functools import cache, lru_cache

from benchmarks.bfcl.category import Json, read_lines, tool_schema
from benchmarks.bfcl.service_host import MODULES
from green_agent import Call, Task, ToolSchema

MORE_FUNCTIONS = "I have updated some more functions you can choose from. What about now?"

_READS = re.compile(
    r"(get|view|display|search|list|estimate|check|compute|retrieve|filter|verify|find)([_A-Z].*)?"
    r"|ls|cat|pwd|grep|diff|du|wc|tail|sort|.*_get_login_status|.*_to_(gallon|liter)"
)


@dataclass(frozen=True, kw_only=True)
class StoryTask(Task):
    line: str
    key_line: str


@dataclass(frozen=True)
class Function:
    service: str
    schema: ToolSchema
    reads: bool


@cache
def documented(service: str) -> dict[str, Function]:
    functions = map(json.loads, read_lines(f"multi_turn_func_doc/{MODULES[service]}.json"))
    return {
        f["name"]: Function(service, tool_schema(f), service == "MathAPI" or bool(_READS.fullmatch(f["name"])))
        for f in functions
    }


class Story:
    def __init__(self, line: str, key_line: str) -> None:
        entry = json.loads(line)
        self.configs: dict[str, Json] = {
            name: entry["initial_config"].get(name, {}) for name in entry["involved_classes"]
        }
        self.long_context = "long_context" in entry["id"]
        self.functions = {name: one for service in self.configs for name, one in documented(service).items()}
        self.requests = [turn[0]["content"] if turn else MORE_FUNCTIONS for turn in entry["question"]]
        self.key = [list(map(self._call, turn)) for turn in json.loads(key_line)["ground_truth"]]
        self._due = {name: int(turn) for turn, names in entry.get("missed_function", {}).items() for name in names}

    def withholds(self, name: str, turn: int) -> bool:
        return self._due.get(name, 0) > turn

    def schemas(self, turn: int) -> list[ToolSchema]:
        return [function.schema for name, function in self.functions.items() if not self.withholds(name, turn)]

    def _call(self, source: str) -> Call:
        """The key's Python is parsed, never run."""
        node = ast.parse(source, mode="eval").body
        assert isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        names = self.functions[node.func.id].schema["function"]["parameters"]["properties"]
        given = [*zip(names, node.args, strict=False), *((str(word.arg), word.value) for word in node.keywords)]
        return Call(name=node.func.id, arguments={name: ast.literal_eval(value) for name, value in given})


_parsed = lru_cache(maxsize=256)(Story)


def story_of(task: StoryTask) -> Story:
    return _parsed(task.line, task.key_line)
