"""What a trial changed, field by field."""

import json
from collections.abc import Collection
from typing import Any

Path = tuple[str, ...]
Changes = dict[Path, Any]
"""The new JSON value of each field that changed. A list counts as one field."""

ABSENT: Any = type("Absent", (), {"__repr__": lambda self: "(absent)"})()
_ENCODER = json.JSONEncoder(sort_keys=True, default=repr)


def spelling(value: Any) -> str:
    """Equal for two values exactly when their JSON is: 2 differs from 2.0, and the order of keys is free."""
    return _ENCODER.encode(value)


def field_changes(before: Any, after: Any, path: Path = ()) -> Changes:
    if spelling(before) == spelling(after):
        return {}
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return {path: after}
    found: Changes = {}
    for key in {**before, **after}:
        found.update(field_changes(before.get(key, ABSENT), after.get(key, ABSENT), (*path, key)))
    return found


def normalised(value: Any, ordered: Collection[str] = ()) -> Any:
    """The value with numbers in one spelling and its lists sorted, but for those under the `ordered` keys."""
    if isinstance(value, dict):
        return {
            key: [normalised(part, ordered) for part in item]
            if key in ordered and isinstance(item, list)
            else normalised(item, ordered)
            for key, item in sorted(value.items())
        }
    if isinstance(value, list):
        return sorted((normalised(item, ordered) for item in value), key=spelling)
    if isinstance(value, float):
        rounded = round(value, 6)  # Sums taken in another order differ in their last digits.
        return int(rounded) if rounded.is_integer() else rounded
    return value
