"""The rows of a CSV or JSON Lines file, as people save them. Every value is text, so `007` keeps its zeros."""

import csv
import difflib
import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from green_agent import BadRequest, one_line

COLUMNS = ("question", "answer", "id", "match", "rubric", "files", "reference", "tags", "reply", "label")
MOST_BYTES = 2**29
LINES_ABOVE_HEADER = 50

Row = dict[str, Any]


class Table:
    def __init__(self, path: Path) -> None:
        self.path, self.delimiter = path, ","
        try:
            if path.stat().st_size > MOST_BYTES:
                raise BadRequest(f"{path} is over {MOST_BYTES // 2**20} MB.")
            self._text = path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise BadRequest(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeError:
            raise BadRequest(f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).') from None

    def error(self, line: int, problem: object) -> BadRequest:
        return BadRequest(f"{self.path}, line {line}: {one_line(problem).rstrip('.')}.")

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each with the line on which it begins. Empty cells are left out."""
        return self._json_rows() if self.path.suffix.lower() == ".jsonl" else self._csv_rows()

    def _json_rows(self) -> Iterator[tuple[int, Row]]:
        decode, names = json.JSONDecoder(parse_int=str, parse_float=str).decode, {}
        for line, text in enumerate(self._text.split("\n"), 1):
            try:
                row = decode(text) if text.strip() else {}
            except (ValueError, RecursionError) as error:
                raise self.error(line, f"this is not one JSON object ({getattr(error, 'msg', 'too deep')})") from None
            if not isinstance(row, dict):
                raise self.error(line, "this is not a JSON object")
            if (keys := tuple(row)) not in names:
                names[keys] = self._columns(line, list(keys))
            if cells := {name: _text(v) for name, v in zip(names[keys], row.values(), strict=True) if _text(v)}:
                yield line, cells

    def _csv_rows(self) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(MOST_BYTES)
        lines = io.StringIO(self._text)
        top, header = self._header(lines)
        columns = self._columns(top, header)
        reader, line = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True), top + 1
        try:
            for cells in reader:
                row = {
                    name: cell for name, text in itertools.zip_longest(columns, cells) if (cell := (text or "").strip())
                }
                if None in row or "" in row:
                    raise self.error(line, f'a cell has no heading. Put text that holds "{self.delimiter}" in quotes')
                if row and cells != header:
                    yield line, row
                line = top + reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"the quotation marks do not pair up ({error})") from None

    def _header(self, lines: io.StringIO) -> tuple[int, list[str]]:
        """The first line that has the heading `question` beside another. Whatever is above it is a title."""
        for line, text in enumerate(itertools.islice(iter(lines.readline, ""), LINES_ABOVE_HEADER), 1):
            for self.delimiter in ",;\t|":
                (cells,) = csv.reader([text.rstrip("\n")], delimiter=self.delimiter, skipinitialspace=True)
                if "question" in map(_name, cells) and sum(map(bool, map(_name, cells))) > 1:
                    return line, cells
        raise BadRequest(f"{self.path} has no header row with the columns question and answer.")

    def _columns(self, line: int, headings: list[str]) -> list[str]:
        names = list(map(_name, headings))
        for name in filter(None, names):
            if names.count(name) > 1:
                raise self.error(line, f"there are two columns named {name!r}")
            if name not in COLUMNS and (meant := difflib.get_close_matches(name, set(COLUMNS) - set(names), 1, 0.82)):
                raise self.error(line, f"there is no column {name!r}. Did you mean {meant[0]!r}")
        return names


def _name(heading: str) -> str:
    return " ".join(heading.split()).casefold()


def _text(value: Any) -> Any:
    if isinstance(value, list | dict):
        return value
    return value.strip() if isinstance(value, str) else "" if value is None else str(value).lower()
