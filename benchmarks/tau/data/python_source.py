"""Reading text and types out of Python source without running any of it."""

import ast
import enum
import functools
import json
import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, create_model

_PLAIN_TYPES = {"str": str, "int": int, "float": float, "bool": bool, "dict": dict}


def parse(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def assignments(tree: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, node.value


def assigned(tree: ast.AST, name: str) -> ast.expr:
    """The first value that is assigned to `name`."""
    return next(value for target, value in assignments(tree) if target == name)


def keyword(call: ast.expr, name: str) -> ast.expr | None:
    return next((k.value for k in getattr(call, "keywords", ()) if k.arg == name), None)


def text(node: ast.expr | None, holes: Mapping[str, str] = {}) -> str:
    """A string literal, perhaps stripped; or an f-string, with each expression replaced from `holes`."""
    match node:
        case ast.Constant(value=str(value)):
            return value
        case ast.Call(func=ast.Attribute(value=inner, attr="strip")):
            return text(inner).strip()
        case ast.JoinedStr(values=parts):
            return "".join(text(part, holes) for part in parts)
        case ast.FormattedValue(value=expression):
            return holes[ast.unparse(expression)]
    raise ValueError(f"expected text in upstream's source, found {type(node).__name__}")


def write_json(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


class Types:
    """Rebuilds the types that annotations name, so that pydantic can write their JSON schema."""

    def __init__(self, module: ast.Module) -> None:
        self._definitions: dict[str, ast.AST] = dict(assignments(module))
        self._definitions |= {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
        self._built: dict[str, Any] = dict(_PLAIN_TYPES)

    def build(self, node: ast.AST | None) -> Any:
        match node:
            case ast.Name(id=name):
                if name not in self._built:
                    self._built[name] = self.build(self._definitions[name])
                return self._built[name]
            case ast.BinOp(left=left, right=right):
                return self.build(left) | self.build(right)
            case ast.Subscript(value=ast.Name(id=generic), slice=inside):
                return self._generic(generic, inside.elts if isinstance(inside, ast.Tuple) else [inside])
            case ast.ClassDef():
                return self._class(node)
        raise ValueError(f"expected a type in upstream's source, found {type(node).__name__}")

    def value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return self.build(node.value)[node.attr]
        return ast.literal_eval(node)

    def _generic(self, name: str, arguments: list[ast.expr]) -> Any:
        if name == "Literal":
            return operator.getitem(Literal, tuple(map(self.value, arguments)))
        types = [self.build(argument) for argument in arguments]
        if name in ("List", "list"):
            return list.__class_getitem__(types[0])
        return functools.reduce(operator.or_, [*types, None] if name == "Optional" else types)

    def _class(self, node: ast.ClassDef) -> Any:
        bases = {ast.unparse(base) for base in node.bases}
        if "Enum" in bases:
            members = {name: self.value(value) for name, value in assignments(node)}
            built: Any = enum.Enum(node.name, members, type=str)  # type: ignore[misc]
            built.__doc__ = ast.get_docstring(node)
            return built
        fields: dict[str, Any] = {
            ast.unparse(field.target): (self.build(field.annotation), self._field(field.value))
            for field in node.body
            if isinstance(field, ast.AnnAssign) and isinstance(field.value, ast.Call)
        }
        config = ConfigDict(extra="forbid") if "BaseModelNoExtra" in bases else None
        return create_model(node.name, __doc__=ast.get_docstring(node), __config__=config, **fields)

    def _field(self, call: ast.Call) -> Any:
        default = call.args[0] if call.args else keyword(call, "default")
        return Field(self.value(default) if default else ..., description=text(keyword(call, "description")))
