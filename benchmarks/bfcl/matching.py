"""Whether one call fits one entry of a key. The rules, their order and the names of the errors are BFCL's."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.bfcl.category import Json
from benchmarks.bfcl.literals import read_literal, write_literal
from green_agent import Call

OPTIONAL = ""
"""Among a parameter's accepted values, this means that it may be left out."""

_NAMES = {
    int: "integer byte short long Bigint",
    float: "float double",
    bool: "boolean Boolean",
    list: "array tuple Array ArrayList",
    dict: "dict HashMap",
}
_TYPES: dict[str, type] = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_IGNORED = str.maketrans("'", '"', " ,./-_*^")

SameText = Callable[[str, str], bool]


def loosely_equal(sent: str, wanted: str) -> bool:
    return sent.translate(_IGNORED).lower() == wanted.translate(_IGNORED).lower()


def strictly_equal(sent: str, wanted: str) -> bool:
    """Punctuation is still free, but not where it is part of a number: "1.5" is not "15", nor "-5" "5"."""

    def numbers(text: str) -> list[str]:
        return re.findall(r"(?:(?<![\w)\]])(?<![\w)\]] )-)?(?:\d+(?:\.\d+)*|(?<!\w)\.\d+)", text)

    def ungrouped(text: str) -> str:
        return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)

    return loosely_equal(sent, wanted) and any(numbers(f(sent)) == numbers(f(wanted)) for f in (str, ungrouped))


@dataclass(frozen=True)
class Mismatch:
    kind: str
    detail: str = ""


@dataclass(frozen=True)
class Wanted:
    """One entry of a key."""

    function: Json
    accepted: dict[str, list[Any]]
    language: str

    @property
    def name(self) -> str:
        return str(self.function["name"])

    @property
    def required(self) -> list[str]:
        return list(self.function["parameters"]["required"])

    def mismatch(self, call: Call, same: SameText = loosely_equal) -> Mismatch | None:
        if call.name != self.name:
            return Mismatch("simple_function_checker:wrong_func_name", f"wanted {self.name}")
        if missing := [name for name in self.required if name not in call.arguments]:
            return Mismatch("simple_function_checker:missing_required", missing[0])
        for name, value in call.arguments.items():
            if name not in self.accepted or name not in self.function["parameters"]["properties"]:
                return Mismatch("simple_function_checker:unexpected_param", name)
            if error := self._argument_error(name, value, same):
                return Mismatch(error, f"{name} is {value!r}, and may be {self.accepted[name]!r}")
        if missing := [
            n for n, options in self.accepted.items() if n not in call.arguments and OPTIONAL not in options
        ]:
            return Mismatch("simple_function_checker:missing_optional", missing[0])
        return None

    def solution(self) -> Call:
        """With the first value of each parameter that the rules accept. A sound key's solution fits it."""
        arguments = {}
        for name in [name for name in self.accepted if name in self.function["parameters"]["properties"]]:
            values = list(self._spellings(name))
            fitting = [value for value in values if not self._argument_error(name, value, strictly_equal)]
            if fitting or name in self.required or OPTIONAL not in self.accepted[name]:
                arguments[name] = [*fitting, *values, OPTIONAL][0]
        return Call(name=self.name, arguments=arguments)

    def _spellings(self, name: str) -> Iterator[Any]:
        kind, item_kind = self._kinds(name)
        for value in (_chosen(option) for option in self.accepted[name] if option != OPTIONAL):
            yield value if self.language == "Python" else write_literal(self.language, value, kind, item_kind)

    def _kinds(self, name: str) -> tuple[str, str | None]:
        schema = self.function["parameters"]["properties"][name]
        return schema["type"], schema["items"]["type"] if _TYPES.get(schema["type"]) is list else None

    def _argument_error(self, name: str, value: Any, same: SameText) -> str | None:
        (kind, item_kind), options = self._kinds(name), self.accepted[name]
        if self.language != "Python":
            if not isinstance(value, str):
                return "type_error:java" if self.language == "Java" else "type_error:js"
            value = read_literal(self.language, value, kind, item_kind)
        elif kind == "float" and type(value) is int and value.bit_length() < 1000:
            value = float(value)
        declared, item_type = _TYPES.get(kind, str), _TYPES.get(item_kind, str) if item_kind else None
        keyed = _type_of(options) or declared
        if type(value) not in (declared, keyed):
            return "type_error:simple"
        if type(value) is declared and item_type and not any(_items_fit(value, item_type, o) for o in options):
            return "type_error:nested" if keyed is declared else "type_error:simple"
        if keyed is declared and declared is dict:
            return _last_error(_dict_error(value, option, same) for option in options if option != OPTIONAL)
        if keyed is declared and item_type is dict:
            return _last_error(_dicts_error(value, option, same) for option in options)
        if keyed is declared and declared is list:
            return None if any(_same_list(value, option, same) for option in options) else "value_error:list/tuple"
        if keyed is declared and declared is str:
            return None if _among(value, options, same) else "value_error:string"
        return None if value in options else "value_error:others"


def _type_of(options: list[Any]) -> type | None:
    """A key may hold a variable's name where the schema wants a number or a list."""
    return next((type(option) for option in options if option != OPTIONAL), None)


def _items_fit(items: Any, item_type: type, option: Any) -> bool:
    return not isinstance(option, list) or all(type(item) in (item_type, _type_of(option)) for item in items)


def _among(value: Any, options: Any, same: SameText) -> bool:
    return any(same(value, o) if isinstance(value, str) and isinstance(o, str) else value == o for o in options)


def _same_list(items: list[Any], option: Any, same: SameText) -> bool:
    return len(items) == len(option) and all(_among(a, [b], same) for a, b in zip(items, option, strict=True))


def _dict_error(entries: Any, option: Json, same: SameText) -> str | None:
    if not isinstance(entries, dict) or any(k not in entries and OPTIONAL not in option[k] for k in option):
        return "value_error:dict_key"
    for key, value in entries.items():
        if key not in option or not _among(value, option[key], same):
            return "value_error:dict_value" if key in option else "value_error:dict_key"
    return None


def _dicts_error(items: list[Any], option: Any, same: SameText) -> str | None:
    if len(items) != len(option):
        return "value_error:list_dict_count"
    return next(filter(None, (_dict_error(*pair, same) for pair in zip(items, option, strict=True))), None)


def _last_error(errors: Iterator[str | None]) -> str | None:
    found = list(errors) or ["dict_checker:unclear"]
    return found[-1] if all(found) else None


def _chosen(option: Any) -> Any:
    """In a key's dicts, each entry is again a list of accepted values."""
    if isinstance(option, list):
        return [_chosen(item) if isinstance(item, dict) else item for item in option]
    if isinstance(option, dict) and all(isinstance(values, list) for values in option.values()):
        real = {key: [value for value in values if value != OPTIONAL] for key, values in option.items()}
        return {key: values[0] for key, values in real.items() if values}
    return option
