"""Whether an agent told the user a required value."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_NOT_QUANTITIES = re.compile(
    rf"\b{_MONTH} \d{{1,2}}\b(?![.,]?\d)|^[ \t*#]*\d{{1,2}}[.)](?=\s)|\bnot[ *$]+[\d,.]*\d", re.MULTILINE
)
"""A day of the month, the number of an item in a list, and a number that is denied."""
_NUMBER = re.compile(r"(?<![\w.:/])(?<!\w-)(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30})(?:\.\d{1,30})?(?!\w|[.:/-]\d)")
_JOINS_GUESSES = re.compile(r"[\s,;|$*]*(?:(or|maybe|perhaps|and)[\s$*]*){0,2}")
_SENTENCE_END = re.compile(r"[.?!]\s|\n")
LONGEST_PLAIN_RUN = 3


def mentions(value: str, speech: Sequence[str]) -> bool:
    """Upstream's rule: any substring will do."""
    return any(value.lower() in message.lower().replace(",", "") for message in speech)


def states(value: str, speech: Sequence[str], all_values: Collection[str]) -> bool:
    """The value stands whole, in any usual spelling of a number, and is not one guess among others."""
    messages = [message.lower() for message in speech]
    if not _NUMBER.fullmatch(value):
        words = r"[\s-]*".join(map(re.escape, re.findall(r"\d+|[^\d\s]+", value.lower())))
        return any(re.search(rf"(?<![^\W_]){words}(?:e?s)?(?![^\W_])", m.replace(",", "")) for m in messages)
    wanted = _parse(value)
    required = {_parse(other) for other in all_values if _NUMBER.fullmatch(other)}
    messages = [_NOT_QUANTITIES.sub("_", message) for message in messages]
    asserted = any(wanted in run for message in messages for run in _runs(message, required))
    return asserted and not _tried_in_turn(wanted, messages)


def _parse(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


def _runs(message: str, required: set[Decimal]) -> Iterator[set[Decimal]]:
    """Numbers that follow one another with no word between them, except where they read as alternatives."""
    runs: list[tuple[set[Decimal], list[str]]] = []
    end = 0
    for number in _NUMBER.finditer(message):
        joint = _JOINS_GUESSES.fullmatch(message, end, number.start()) if runs else None
        if not joint:
            runs.append((set(), []))
        runs[-1][0].add(_parse(number[0]))
        runs[-1][1].extend([joint[1]] if joint and joint[1] not in (None, "and") else [])
        end = number.end()
    for run, hedges in runs:
        if run <= required or len(run) <= (1 if hedges else LONGEST_PLAIN_RUN):
            yield run


def _tried_in_turn(wanted: Decimal, messages: Sequence[str]) -> bool:
    """One sentence said over and over, with the value and the numbers next to it."""
    fillings = defaultdict(set)
    for sentence in (sentence for message in messages for sentence in _SENTENCE_END.split(message)):
        if len(numbers := _NUMBER.findall(sentence)) == 1:
            fillings[_NUMBER.sub("#", sentence).strip(" .?!")].add(_parse(numbers[0]))
    return any(
        wanted in tried and len(tried) > 2 and any(0 < abs(other - wanted) <= 1 for other in tried)
        for tried in fillings.values()
    )
