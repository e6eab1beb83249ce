"""Numbers as they are written in keys and in replies."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_UNITS = [*_SMALL.split(), "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SPELT = re.compile(rf"\b(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_UNITS[1:10])}))?|({'|'.join(_UNITS)}))\b")
_NUMBER = re.compile(
    r"(?<![\w.])(?P<sign>-[$€£]?)?"
    r"(?P<digits>(?:\d{1,3}(?:[, ]\d{3}){1,12}(?!\d)|\d{1,40}(?!\d))(?:\.\d{1,40})?|\.\d{1,40})"
    r"(?P<power>e[-+]?\d{1,3})?"
    rf"(?: ?/ ?(?P<divisor>[1-9]\d{{0,39}})| (?P<scale>{'|'.join(_SCALES)})\b)?"
)


def in_digits(text: str) -> str:
    """Of text in lower case."""

    def digits(spelt: re.Match[str]) -> str:
        tens, unit = spelt[1], spelt[2] or spelt[3]
        return str((10 * (2 + _TENS.index(tens)) if tens else 0) + (_UNITS.index(unit) if unit else 0))

    return _SPELT.sub(digits, text)


def numbers_in(text: str, question: str = "") -> set[Decimal]:
    """Words count only where there are no digits. "Million" is left out where the question asks in millions."""
    text = _plain(text)
    return set(_values(text, question.lower())) or set(_values(in_digits(text), question.lower()))


def _values(text: str, question: str) -> Iterator[Decimal]:
    for found in _NUMBER.finditer(text):
        value = Decimal("-" * bool(found["sign"]) + re.sub("[, ]", "", found["digits"]) + (found["power"] or ""))
        if found["divisor"]:
            value /= int(found["divisor"])
        yield value * _SCALES[found["scale"]] if found["scale"] and found["scale"] not in question else value


def _plain(text: str) -> str:
    text = re.sub(r"(?<=[a-zA-Z])(?:\^\{?\d|[²³])", "", text).replace("{,}", ",")  # As in m², which is no number.
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", unicodedata.normalize("NFKC", text).lower())
    return re.sub(r"[\u2212\u2013]|\b(?:minus|negative) (?=\d)", "-", text).replace("\u2044", "/")


def read_key(text: str, *, decimal_commas: bool) -> str:
    """In plain digits. `decimal_commas` says that the file comes from where 1,234 may be little more than one."""
    if text.isascii() and text.isdecimal():
        return text
    bare = re.sub(r"^[$€£]|[$€£%]$|[\s'\u2019]", "", _plain(text))
    if decimal_commas and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", bare):
        whole, part = re.split("[.,]", bare)
        raise ValueError(f"{text} may mean {whole}{part} or {whole}.{part}0. Write one of those, or save with commas")
    if re.fullmatch(r"-?(\d+|\d{1,3}(\.\d{3})+),\d+", bare) and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", bare):
        bare = bare.replace(".", "").replace(",", ".")
    if not _NUMBER.fullmatch(bare):
        raise ValueError(f"the answer {text!r} is not a number")
    return f"{next(_values(bare, '')):f}"


def equals(value: Decimal, key: str) -> bool:
    """A key with two decimals and three digits, or more, may have been rounded. Then the value may have more."""
    wanted, decimals = Decimal(key), len(key.partition(".")[2].rstrip("0"))
    if decimals > 20:  # A fraction that does not end, so it is the value that is rounded.
        decimals = len(f"{value:f}".partition(".")[2])
        return decimals >= 3 and abs(value - wanted) < Decimal(5).scaleb(-decimals - 1)
    rounded = decimals >= 2 and len(key.replace(".", "").strip("-0")) >= 3
    return value == wanted or (rounded and abs(value - wanted) < Decimal(5).scaleb(-decimals - 1))
