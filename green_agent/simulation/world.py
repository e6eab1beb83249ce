"""State that is loaded once and shared, of which each trial copies only what it touches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from copy import deepcopy
from typing import TypeVar, get_origin, get_type_hints

from pydantic_core import to_jsonable_python

from green_agent.core.changes import ABSENT, Changes, field_changes

RecordT = TypeVar("RecordT")


class Table(MutableMapping[str, RecordT]):
    """Records by key. Whatever a table hands out is the trial's own copy, so tools may change it freely."""

    def __init__(self, shared: Mapping[str, RecordT], copy: Callable[[RecordT], RecordT] = deepcopy) -> None:
        self._shared = shared
        self._copy = copy
        self._touched: dict[str, RecordT] = {}
        self._deleted: set[str] = set()

    def __getitem__(self, key: str) -> RecordT:
        if key not in self._touched:
            if key in self._deleted:
                raise KeyError(key)
            self._touched[key] = self.original(key)
        return self._touched[key]

    def __setitem__(self, key: str, record: RecordT) -> None:
        self._deleted.discard(key)
        self._touched[key] = record

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._touched.pop(key, None)
        self._deleted.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._touched or (key in self._shared and key not in self._deleted)

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self.scan())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def is_new(self, key: str) -> bool:
        return key in self._touched and key not in self._shared

    def original(self, key: str) -> RecordT:
        """A copy of the record as it was when the trial began."""
        return self._copy(self._shared[key])

    def peek(self, key: str) -> RecordT:
        """The record, uncopied. It may be shared with other trials: do not change it."""
        return self[key] if key in self._touched or key in self._deleted else self._shared[key]

    def scan(self) -> Iterable[tuple[str, RecordT]]:
        """Keys and records, uncopied, for searches. These are shared with other trials: do not change them."""
        records = {**self._shared, **self._touched}
        for key in self._deleted:
            records.pop(key, None)
        return records.items()

    def changes(self) -> Changes:
        found: Changes = {(key,): ABSENT for key in sorted(self._deleted) if key in self._shared}
        for key, record in self._touched.items():
            before = to_jsonable_python(self._shared[key]) if key in self._shared else ABSENT
            found.update(field_changes(before, to_jsonable_python(record), (key,)))
        return found


class World:
    """The state of one trial. Its `Table` attributes are what gets graded."""

    @classmethod
    def table_names(cls) -> list[str]:
        return [name for name, hint in get_type_hints(cls).items() if get_origin(hint) is Table]

    def changes(self) -> Changes:
        tables = {name: table for name, table in vars(self).items() if isinstance(table, Table)}
        return {(name, *path): new for name, table in tables.items() for path, new in table.changes().items()}
