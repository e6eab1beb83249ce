"""Java and JavaScript arguments are source text. This reads the forms that BFCL accepts, and evaluates nothing.

Text that is not such a literal stays a string, where it may still match a variable's name.
"""

import contextlib
import re
from collections.abc import Callable
from typing import Any

LONGEST_LITERAL = 1000

_WHOLE, _DECIMAL = r"-?\d+", r"-?\d+(?:\.\d+)?"
_SCIENTIFIC = rf"{_DECIMAL}(?:[eE][+-]?\d+)?"
_Form = tuple[str, Callable[[str], Any]]
_TRUTH: _Form = r"(true|false)\Z", "true".__eq__
_JAVA_SCALARS: dict[str, _Form] = {
    **dict.fromkeys(("byte", "short", "integer"), (f"({_WHOLE})", int)),
    "long": (f"({_WHOLE})[lL]", int),
    "float": (f"({_SCIENTIFIC})[fF]", float),
    "double": (f"({_SCIENTIFIC})", float),
    "boolean": _TRUTH,
}
_JS_SCALARS: dict[str, _Form] = {
    "integer": (f"({_WHOLE})", int),
    "Bigint": (f"({_WHOLE})n", int),
    "float": (f"({_DECIMAL})", float),
    "Boolean": _TRUTH,
    "String": (r"""(?s)(".*"|'.*')\Z""", lambda quoted: quoted[1:-1]),
}


def read_literal(language: str, text: str, kind: str, item_kind: str | None = None) -> Any:
    if len(text) > LONGEST_LITERAL:
        return text
    return _java(text, kind, item_kind) if language == "Java" else _javascript(text, kind, item_kind)


def write_literal(language: str, value: Any, kind: str | None, item_kind: str | None = None) -> str:
    """For reference solutions."""
    java = language == "Java"
    if isinstance(value, dict):
        entries = [(key, _written_item(language, item, None)) for key, item in value.items()]
        puts = " ".join(f'put("{key}", {item});' for key, item in entries)
        pairs = ", ".join(f"{key}: {item}" for key, item in entries)
        return f"new HashMap<String, Object>() {{{{ {puts} }}}}" if java else f"{{{pairs}}}"
    if isinstance(value, list):
        quoted = not java or (kind == "ArrayList" and item_kind in ("String", "char"))
        items = ", ".join(_written_item(language, item, item_kind, quoted=quoted) for item in value)
        if kind == "ArrayList":
            return f"new ArrayList<>(Arrays.asList({items}))" if value else "new ArrayList<>()"
        return f"new Object[]{{{items}}}" if java else f"[{items}]"
    if isinstance(value, str | bool):
        return value if isinstance(value, str) else str(value).lower()
    return f"{value}" + {"long": "L", "Bigint": "n", "float": "f" * java}.get(kind or "", "")


def _written_item(language: str, item: Any, kind: str | None, *, quoted: bool = True) -> str:
    return f'"{item}"' if isinstance(item, str) and quoted else write_literal(language, item, kind)


def _first(text: str, *forms: _Form | None) -> Any:
    """As upstream, it lets a line break follow a number."""
    for pattern, convert in filter(None, forms):
        if match := re.match(f"{pattern}$", text):
            return convert(match[1])
    return text


def _untyped(text: str, *forms: _Form) -> Any:
    """An entry of a map or of a nested list, whose type no schema gives."""
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return _first(text.strip(), _TRUTH, *forms)


def _java(text: str, kind: str | None, item_kind: str | None = None) -> Any:
    if kind == "Array" and (array := re.search(r"new\s+\w+\[\]\s*\{(.*?)\}", text)):
        return [_java(item.strip(), item_kind) for item in array[1].split(",") if item.strip()]
    if kind == "ArrayList" and (start := re.search(r"new\s+ArrayList<\w*>\(", text)):
        rest = text[start.end() :]
        listed, added = re.match(r"Arrays\.asList\((.+?)\)\)", rest), re.match(r"(?s)\)\s*\{\{(.+?)\}\}", rest)
        if listed or rest.startswith(")"):
            items = listed[1].split(",") if listed else re.findall(r"add\((.+?)\)", added[1] if added else "")
            unquote = item_kind in ("String", "char")
            return [item.strip()[1:-1] if unquote else _java(item.strip(), item_kind) for item in items]
    if kind == "HashMap" and (filled := re.search(r"(?s)new\s+HashMap<.*?>\s*\(\)\s*(\{[^}]*\})?", text)):
        forms = ('"(.*)"', str), _JAVA_SCALARS["long"], _JAVA_SCALARS["float"]
        return {key: _untyped(item, *forms) for key, item in re.findall(r'put\("(.*?)",(.*?)\)', filled[1] or "")}
    return _first(text, _JAVA_SCALARS.get(kind or ""))


def _javascript(text: str, kind: str | None, item_kind: str | None = None) -> Any:
    if kind not in ("array", "dict"):
        return _untyped(text, _JS_SCALARS["String"]) if not kind else _first(text, _JS_SCALARS.get(kind))
    text = text.strip()
    if kind == "dict" and (body := re.match(r"\{(.*?)\}", text)):
        pairs = re.findall(r"([^:]+):(.*?)(?:,(?=[^,]+:)|$)", body[1])
        return {key.strip().strip("'\""): _entry(item.strip()) for key, item in pairs}
    if kind == "array" and (rows := re.match(r"(?s)(?:\[|new\s+Array\()\s*(\[.*?\])\s*[\])]", text)):
        return [[_javascript(cell, None) for cell in row.split(",")] for row in re.findall(r"\[(.*?)\]", rows[1])]
    if kind == "array" and (row := re.match(r"\[(.*?)\]|new\s+Array\((.*?)\)", text)):
        inside = (row[1] or row[2] or "").strip()
        return [_javascript(item.strip(), item_kind) for item in inside.split(",")] if inside else []
    return text


def _entry(text: str) -> Any:
    return _javascript(text, "array") if text[:1] + text[-1:] == "[]" else _javascript(text.strip("'\""), None)
