"""Upstream's `calculate` evaluates its input. This gives the same answers by arithmetic alone, in bounded time."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from benchmarks.tau.domains.rules import Refusal

MAX_LENGTH = 5000
MAX_BITS = 20_000

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def calculate(world: object, expression: str) -> str:
    if any(char not in "0123456789+-*/(). " for char in expression):
        raise Refusal("Invalid characters in expression")
    if len(expression) > MAX_LENGTH:
        raise Refusal("The expression is too long")
    return str(round(float(_value(ast.parse(str.strip(expression), "<string>", "eval").body)), 2))


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return number
        case ast.UnaryOp(op=sign, operand=operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left=left, op=operation, right=right):
            first, second = _value(left), _value(right)
            if isinstance(first, int) and isinstance(second, int):
                powers = isinstance(operation, ast.Pow) and abs(first) > 1
                if (first.bit_length() * second if powers else first.bit_length()) > MAX_BITS:
                    raise Refusal("The result is too large")
            return _OPERATORS[type(operation)](first, second)
    raise Refusal("The expression is not arithmetic")
