"""From a file's rows to questions."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from benchmarks.questions.matching import FORMATS, options_of, words
from benchmarks.questions.numbers import read_key
from benchmarks.questions.table import COLUMNS, Row, Table
from green_agent import BadRequest, Criterion, File, Task, text_of

COMPARE, RUBRIC = "compare", "rubric"
MOST_ATTACHED_BYTES = 10 * 2**20
MOST_GROUPS, LONGEST_TAG = 25, 40
LABELS = dict.fromkeys(("pass", "yes", "true", "1"), True) | dict.fromkeys(("fail", "no", "false", "0"), False)

_SYNONYMS = {
    "numeric": "number",
    "multiplechoice": "choice",
    "tokenf1": "f1",
    "keyword": "keywords",
    "pairwise": COMPARE,
}
_PLAIN_NUMBER = re.compile(r"[-\u2212]?(0|[1-9]\d*)([.,]\d+)*")
_SCALE = re.compile(r"(.*?)\s*\[(\d{1,3})/(\d{1,3})\]", re.DOTALL)
_OPTION_COLUMNS = {word + letter for word in ("", "option ", "option_", "choice ", "choice_") for letter in "abcdefgh"}
_NO_TAG = re.compile(
    "answer|correct|expect|gold|truth|key|solution|explan|reason|note|remark|comment|source|choices|options"
)


@dataclass(frozen=True, kw_only=True)
class Question(Task):
    text: str
    answer: str
    match: str
    rubric: tuple[Criterion, ...] = ()
    files: tuple[Path, ...] = ()
    reference: tuple[Path, ...] = ()
    labelled: tuple[str, bool] | None = None
    """A reply, and whether it should pass, for measuring a judge."""


def read_questions(table: Table) -> list[Question]:
    rows = list(table.rows())
    if not rows:
        raise BadRequest(f"{table.path} holds no question.")
    tags, questions, lines = _tag_columns(rows), [], dict[str, int]()
    for number, (line, row) in enumerate(rows, 1):
        try:
            questions.append(question := _question(row, number, tags, table))
        except (ValueError, OSError) as error:
            raise table.error(line, error) from None
        if lines.setdefault(question.id, line) != line:
            raise table.error(line, f"the id {question.id!r} is that of line {lines[question.id]} too")
    return questions


def _tag_columns(rows: list[tuple[int, Row]]) -> dict[str, dict[str, str]]:
    """Each with the first spelling of each of its values, so that `Hard` and `hard` are one group.

    Tags are published in the result row, so a column of free text or of solutions is none.
    """
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for _, row in rows:
        for name in row.keys() - COLUMNS - _OPTION_COLUMNS:
            values[name][str(row[name])] = None
    return {
        name: {
            value: next(first for first in seen if (words(first) or first) == (words(value) or value)) for value in seen
        }
        for name, seen in sorted(values.items())
        if len(seen) <= MOST_GROUPS and max(map(len, seen)) <= LONGEST_TAG and not _NO_TAG.search(name)
    }


def _question(row: Row, number: int, tag_columns: Mapping[str, Mapping[str, str]], table: Table) -> Question:
    text, answer = row.get("question"), row.get("answer", "")
    if not isinstance(text, str):
        raise ValueError("there is no question")
    text += _options(row)
    match = _match(row, text)
    if isinstance(answer, list):
        answer = ("; " if match in ("list", "keywords") else " | ").join(map(str, answer))
    if not isinstance(answer, str) or (match in FORMATS and not answer.strip(" |;,")):
        raise ValueError("there is no answer")
    if match == "number":
        answer = read_key(answer, decimal_commas=table.delimiter == ";")
    elif match == "choice":
        answer = _letter(answer, text)
    tags = {name: spellings[str(row[name])] for name, spellings in tag_columns.items() if name in row}
    tags |= _tags(row.get("tags"))
    question = Question(
        id=re.sub(r"^(\d+)\.0$", r"\1", str(row["id"])) if "id" in row else str(number),
        tags=tags,
        text=text,
        answer=answer,
        match=match,
    )
    return _with_extras(question, row, table.path.parent) if row.keys() & _EXTRAS or match not in FORMATS else question


_EXTRAS = {"rubric", "files", "reference", "reply", "label"}


def _with_extras(question: Question, row: Row, folder: Path) -> Question:
    rubric = tuple(_criterion(n, item) for n, item in enumerate(_items(row.get("rubric"), r"[\n|]"), 1))
    files, reference = (_paths(row.get(column), folder) for column in ("files", "reference"))
    if not {RUBRIC: rubric, COMPARE: question.answer or reference}.get(question.match, True):
        raise ValueError(f"there is nothing to judge by: {question.match} needs a rubric, an answer or a reference")
    if unreadable := [path.name for path in reference if text_of(read_file(path)) is None]:
        raise ValueError(f"a judge is shown only text, and the reference {unreadable[0]} is none. Save it as text")
    label = str(row.get("label", "")).lower()
    if "reply" in row and label not in LABELS:
        raise ValueError("a reply needs the label pass or fail")
    labelled = (str(row["reply"]), LABELS[label]) if "reply" in row else None
    return replace(question, rubric=rubric, files=files, reference=reference, labelled=labelled)


def _match(row: Row, text: str) -> str:
    if "match" in row:
        name = re.sub(r"[\W_]", "", str(row["match"]).lower())
        if (match := _SYNONYMS.get(name, name)) not in (known := (*FORMATS, COMPARE, RUBRIC)):
            raise ValueError(f"there is no match {row['match']!r}. There are: {', '.join(known)}")
        return match
    if not (answer := row.get("answer")):
        return COMPARE if "reference" in row else RUBRIC if "rubric" in row else "exact"
    if not isinstance(answer, str):
        raise ValueError("the answer is a list: set match to list if all items are needed, or to exact if any is")
    if (len(answer) == 1 and answer.upper() in options_of(text)) or _options(row):
        return "choice"
    if _PLAIN_NUMBER.fullmatch(answer) and answer.count(".") < 2:
        return "number" if answer.count(",") < 2 or re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", answer) else "exact"
    return "exact"


def _options(row: Row) -> str:
    """Those of a multiple-choice question, where they are in columns of their own or in a list."""
    listed = row.get("choices") or row.get("options")
    if not (listed or row.keys() & _OPTION_COLUMNS):
        return ""
    options = {name[-1]: row[name] for name in row.keys() & _OPTION_COLUMNS}
    options |= listed if isinstance(listed, dict) else zip("abcdefgh", _items(listed, r"[|\n]"), strict=False)
    return "".join(f"\n{letter.upper()}) {text}" for letter, text in sorted(options.items()))


def _letter(answer: str, text: str) -> str:
    options = options_of(text)
    named = [letter for letter, option in options.items() if option.casefold() == answer.casefold()]
    if not (letter := re.fullmatch(r"\(?([A-Ha-h])(?:[).:](?:\s.*)?)?", answer)) and not named:
        raise ValueError(f"the answer {answer!r} is neither a letter from A to H nor one of the question's options")
    chosen = letter[1].upper() if letter else named[0]
    if options and chosen not in options:
        raise ValueError(f"the question has no option {chosen}")
    return chosen


def _items(cell: Any, separators: str) -> list[str]:
    parts = re.split(separators, cell) if isinstance(cell, str) else cell or ()
    return [item for part in parts if (item := str(part).strip())]


def _tags(cell: Any) -> dict[str, str]:
    """`level=easy, maths`, a list or an object."""
    if isinstance(cell, Mapping):
        return {name: str(value) for name, value in cell.items()}
    pairs = (item.partition("=") for item in _items(cell, "[,;\n]")) if cell else ()
    return {name.strip(): value.strip() or "yes" for name, _, value in pairs}


def _criterion(number: int, item: str) -> Criterion:
    text, needs, out_of = scale.groups() if (scale := _SCALE.fullmatch(item)) else (item, 1, 1)
    return Criterion(f"rubric {number}", str(text), int(needs), int(out_of))


def read_file(path: Path) -> File:
    return File(name=path.name, media_type=guess_type(path)[0] or "application/octet-stream", content=path.read_bytes())


def _paths(cell: Any, folder: Path) -> tuple[Path, ...]:
    """A shared file must not be able to send the participant whatever else is on this machine."""
    paths = tuple((folder / name.replace("\\", "/")).resolve() for name in _items(cell, "[;|\n]"))
    for path in paths:
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            raise ValueError(f"there is no file {path.name!r} in or under {folder}")
    if sum(path.stat().st_size for path in paths) > MOST_ATTACHED_BYTES:
        raise ValueError(f"the files add up to over {MOST_ATTACHED_BYTES // 2**20} MB")
    return paths
