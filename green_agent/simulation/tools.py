"""Tools as plain typed functions of a world."""

import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import to_jsonable_python

from green_agent.core.errors import describe
from green_agent.core.session import ToolSchema
from green_agent.core.trial import Call, File

WorldT = TypeVar("WorldT")
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


class ToolError(Exception):
    """The world refuses a call. The caller reads the message; any other exception is our own fault."""


def call(tool: str, /, **arguments: object) -> Call:
    """A call as a reference solution writes it."""
    return Call(name=tool, arguments=to_jsonable_python(arguments))


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]
    writes: bool

    @cached_property
    def parameters(self) -> type[BaseModel]:
        _world, *parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
        return create_model("parameters", __config__=config, **fields)


class Toolbox(Generic[WorldT]):
    """A function's first parameter is the world. Its other parameters and its docstring describe the tool.

    It returns text, a `File`, or anything that can be written as JSON.
    """

    def __init__(self, *parts: "Toolbox[WorldT]") -> None:
        self.tools: dict[str, Tool] = {name: tool for part in parts for name, tool in part.tools.items()}

    def reads(self, function: FunctionT) -> FunctionT:
        self.tools[function.__name__] = Tool(function, writes=False)
        return function

    def writes(self, function: FunctionT) -> FunctionT:
        self.tools[function.__name__] = Tool(function, writes=True)
        return function

    def is_write(self, call: Call) -> bool:
        return call.name in self.tools and self.tools[call.name].writes

    @cached_property
    def schemas(self) -> Sequence[ToolSchema]:
        return [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": " ".join((tool.function.__doc__ or name).split()),
                    "parameters": tool.parameters.model_json_schema(),
                },
            }
            for name, tool in self.tools.items()
        ]

    def run(self, world: WorldT, call: Call) -> Call:
        try:
            return _answered(call, self._invoke(world, call))
        except ToolError as error:
            return _refused(call, error)

    async def execute(self, world: WorldT, call: Call) -> Call:
        """Like `run`, where tools may be coroutines too."""
        try:
            result = self._invoke(world, call)
            return _answered(call, await result if inspect.isawaitable(result) else result)
        except ToolError as error:
            return _refused(call, error)

    def replay(self, world: WorldT, calls: Iterable[Call]) -> WorldT:
        """Bring a fresh world to where these calls left it."""
        for call in calls:
            if self.is_write(call) and not call.skipped:
                self.run(world, call)
        return world

    def _invoke(self, world: WorldT, call: Call) -> Any:
        if call.name not in self.tools:
            raise ToolError(f"there is no tool named {call.name!r}")
        tool = self.tools[call.name]
        try:
            arguments = tool.parameters.model_validate(call.arguments)
        except ValidationError as error:
            raise ToolError(describe(error)) from None
        return tool.function(world, **vars(arguments))


def _answered(call: Call, result: Any) -> Call:
    if isinstance(result, File):
        return call.returned(result.name, files=(result,))
    return call.returned(result if isinstance(result, str) else json.dumps(to_jsonable_python(result)))


def _refused(call: Call, error: ToolError) -> Call:
    return call.returned(f"Error: {error}", error=True)


@dataclass(frozen=True)
class WorldTools(Generic[WorldT]):
    """A toolbox at work on one trial's world."""

    toolbox: Toolbox[WorldT]
    world: WorldT
    schemas: Sequence[ToolSchema]

    async def execute(self, call: Call) -> Call:
        return await self.toolbox.execute(self.world, call)
