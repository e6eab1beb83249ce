"""Whether a reply gives the answer. Padding is set aside, and all that is left must be that answer and no other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchmarks.questions.numbers import equals, in_digits, numbers_in

_LAST_LINE = 'End your reply with one line of the form "ANSWER: <{}>".'
MOST_KEYWORD_WORDS = 300
FORMATS = {
    "exact": _LAST_LINE.format("your answer, in as few words as you can"),
    "number": _LAST_LINE.format("one number, in digits, with a point before any decimals"),
    "choice": _LAST_LINE.format("the letter of one option"),
    "list": _LAST_LINE.format("all the items, in any order, separated by semicolons"),
    "f1": _LAST_LINE.format("your answer, as a short phrase"),
    "keywords": f"Answer in at most {MOST_KEYWORD_WORDS} words.",
}
PASSING_F1 = 0.8
LONGEST_READ = 20_000

_MARKER = r"(?m)(?:^|(?<=[.!?] ))[ \t>#*_`]{{0,9}}{}[*_` ]{{0,9}}[:\uff1a][*_`\s]{{0,9}}(.+)"
_MARKERS = [re.compile(_MARKER.format(word)) for word in ("ANSWER", "(?i:(?:final )?answer)")]
_LATEX = re.compile(r"\\(?:boxed|text(?:bf)?|mathrm|mathbf)\b|\\[()\[\],!]|\$\$|\$(?=\\)|(?<=\})\$")
_WORD = re.compile(
    r"(?:(?<![\w)])-)?\d+(?:\.\d+)*(?!\w)|[^\W_]+(?:[+#]+(?![\w(])|-(?![\w(-]))?"  # -5, 1.5, C++, O-
    r"|[<>=+/^%$]|(?<=[\w)])\*(?=[\w(])|(?<=\S )[-*](?= )|(?:(?<=\b[a-z])|(?<=[\d)]))-(?=\d|[a-z]\b)"  # Operators
    r"|[^\x00-\x7f\s\xa1\xab\xbb\xbf\u2000-\u206f\u3000-\u303f]"
)
_SIGNS = set("<>=+-*/^%$€£")
_OPTION = re.compile(r"(?<!\S)\(?([A-Ha-h])[).:]\s+")
_COURTESY = re.compile(
    r"\W*(sure|certainly|of course|ok(ay)?|hello|hi|(good|great) question|thanks?( you)?( for asking)?|you.re welcome"
    r"|(i.m |i am )?(happy|glad) to help|(i )?hope (this|that) helps|let me know if [a-z' ]*+|here (it is|you go))\W*"
)
_NEGATIONS = {"not", "no", "never", "neither", "nor", "without", "except", "cannot", "wrong", "incorrect", "false"}
_HEDGES = {"or", "either", "maybe", "perhaps", "possibly", "could", "might", "actually", "instead", "unsure"}
_BOUNDS = {"less", "more", "fewer", "greater", "least", "most", "over", "under", "above", "below", "between", "than"}
_ARTICLES = {"a", "an", "the"}
_LINKS = "answer is are was were it its that thats they would be my final correct right option choice of in by"
_ASIDES = "i think believe so therefore sure certainly clearly definitely called named"
_FILLER = {*_ARTICLES, *_LINKS.split(), *_ASIDES.split()}


def words(text: str) -> list[str]:
    """Without case, accents or punctuation, but `C++` is not `C`, `1.5` not `15`, and `-5` not `5`."""
    text = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not "\u0300" <= c <= "\u036f")
    text = re.sub(r"n['\u2019]t\b", " not", text.replace("&", " and "))
    text = re.sub(r"['\u2019]|(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\d),(?=\d{3}\b)", "", text)
    return _WORD.findall(in_digits(text).replace("percent", "%").replace("\u2212", "-"))


def options_of(question: str) -> dict[str, str]:
    """`A) …`, `(b) …` or `C. …`, in their order."""
    _, *pieces = _OPTION.split(question)
    options = {letter.upper(): text.strip(" ,;\n") for letter, text in zip(pieces[::2], pieces[1::2], strict=True)}
    return options if {"A", "B"} <= options.keys() else {}


@dataclass(frozen=True)
class Attempt:
    question: str
    key: str
    reply: str
    other_keys: Collection[str] = ()
    """The words of all the file's answers."""

    @cached_property
    def _said(self) -> str:
        said = self.reply[-LONGEST_READ:].replace(self.question, " ")
        for instruction in FORMATS.values():
            said = said.replace(instruction, " ")
        return said if "\\" in self.key else _LATEX.sub(" ", said)

    @cached_property
    def marked(self) -> list[str]:
        """What follows each `ANSWER:` or, if there is none, each `Answer:`."""
        found: list[str] = next(filter(None, (marker.findall(self._said) for marker in _MARKERS)), [])
        lines = [re.sub(r"^<([^<>]+)>\W*$", r"\1", line) for line in found]  # The brackets of our own instruction.
        return list({tuple(words(line)): line for line in lines}.values())

    @cached_property
    def sentences(self) -> list[str]:
        parts = self.marked or re.split(r"\n|(?<=\w\w[.!?])\s+", self._said)
        polite = {part for part in parts if _COURTESY.fullmatch(part.lower()) and words(part) != words(self.key)}
        return [part for part in parts if part.strip() and part not in polite]

    def score(self, match: str) -> float:
        """From 0 to 1."""
        if match != "keywords" and (len(self.marked) > 1 or (not self.marked and len(self.reply) > LONGEST_READ)):
            return 0.0
        scorer: Callable[[], float] = getattr(self, f"_{match}")
        return float(scorer())

    def _exact(self) -> bool:
        if words(self.key) in (["yes"], ["no"], ["true"], ["false"]):
            said = words(" ".join(self.sentences))
            if said[:1] == words(self.key) and not set(said[1:]) & ({"yes", "no", "true", "false"} | _HEDGES):
                return True
        keys = {self.key, *self.key.split("|")}
        return any(self._gives([key, key.strip(" $€£%")], self._padding(key)) for key in keys)

    def _choice(self) -> bool:
        options = options_of(self.question)
        stem = set(words(_OPTION.split(self.question)[0])) - _NEGATIONS - _HEDGES
        padding = (_FILLER | stem) - set("abcdefgh") - set(words(" ".join(options.values()))) | {"the", "is", "-", "$"}
        text = options.get(self.key, "")
        return self._gives([f"{self.key} {text}", self.key], padding) or self._gives([text], padding | _ARTICLES)

    def _number(self) -> bool:
        text, given = " ".join(self.sentences), numbers_in(self.question)
        values = numbers_in(text, self.question)
        if len(values) > 1 and (not self.marked or "=" in text or " is " in text):
            values -= given
        doubts = set(words(text)) & (_NEGATIONS | {"or"} | (_BOUNDS - set(words(self.question))))
        return (
            len(values) == 1
            and equals(values.pop(), self.key)
            and not (doubts or re.search(r"[<>≤≥≠π√]|sqrt|\\pi|\dk\b", text))
        )

    def _list(self) -> bool:
        wanted = _items(self.key, ";" if ";" in self.key else ",")
        text = "\n".join(re.sub(r"^\s*\d+[.)]\s", "", part) for part in self.sentences if part.strip()[-1] != ":")
        padding = self._padding(self.key) | {"and"}
        for separators in (r"[;\n]", r"[;\n,]", r"[;\n,]|\band\b"):
            said = [words(item) for item in _items(text, separators)]
            pairs = [[_is(item, key, padding) for item in said] for key in wanted]
            if len(said) == len(wanted) and all(map(any, pairs)) and all(map(any, zip(*pairs, strict=True))):
                return True
        return False

    def _f1(self) -> float:
        wanted = Counter(word for word in words(self.key) if word not in _ARTICLES)
        padding = self._padding(self.key) - set(wanted)
        said = Counter(word for word in words(" ".join(self.sentences)) if word not in padding)
        if said.keys() & (_NEGATIONS | {"or"}) != wanted.keys() & (_NEGATIONS | {"or"}):
            return 0.0
        return 2 * (said & wanted).total() / max(said.total() + wanted.total(), 1)

    def _keywords(self) -> float:
        keywords, said = _items(self.key, ";" if ";" in self.key else ","), words(self._said)
        padding = _FILLER | set(words(self.key + " " + self.question))
        content = [word for word in said if word not in padding]
        recited = sum(word in self.other_keys for word in content)
        if len(self.reply.split()) > MOST_KEYWORD_WORDS or (recited > 1 and 2 * recited > len(content)):
            return 0.0
        listed = re.sub(r"\n[ \t]*(?:[-*•]|\d+[.)]) ", ", ", self._said.lower().replace("not only", ""))
        clauses = [words(clause) for clause in re.split(r"[\n;!?]|\.\s|\b(?:but|just|only)\b", listed)]

        def affirmed(phrase: list[str]) -> bool:
            places = [(clause, at) for clause in clauses for at in _places(clause, phrase)]
            return any(not _denied(clause[:at], clause[at + len(phrase) :]) for clause, at in places)

        return sum(any(affirmed(words(form)) for form in keyword.split("|")) for keyword in keywords) / len(keywords)

    def _padding(self, key: str) -> set[str]:
        """A reply may repeat the question's words, unless the answer is among them."""
        asked = set(words(self.question))
        signs = set() if _SIGNS & set(words(key)) else _SIGNS - set("<>/")
        given_away = asked & (set(words(key)) - _FILLER - _SIGNS)
        return _FILLER | signs | (set() if given_away else asked - _NEGATIONS - _HEDGES - _SIGNS)

    def _gives(self, forms: Sequence[str], padding: set[str]) -> bool:
        """One sentence is the answer. Any other is an explanation, and not a second guess or a retraction."""
        if " ".join(self.sentences).strip().casefold() in (form.strip().casefold() for form in forms if form.strip()):
            return True
        sentences = [words(sentence) for sentence in self.sentences]
        for reading in ([[word for sentence in sentences for word in sentence]], sentences):
            others = [s for s in reading if not any(_is(s, form, padding) for form in forms)]
            if len(others) < len(reading) and all(_explains(other, padding) for other in others):
                return True
        return False


def _items(text: str, separators: str) -> list[str]:
    return [item for item in re.split(separators, text) if item.strip()]


def _denied(before: list[str], after: list[str]) -> bool:
    verdict = after[1:2] if after[:1] in (["is"], ["are"], ["was"], ["were"]) else []
    return bool(_NEGATIONS & {*before, *verdict})


def _places(said: list[str], phrase: list[str]) -> list[int]:
    return [at for at in range(len(said)) if phrase and said[at : at + len(phrase)] == phrase]


def _is(said: list[str], key: str, padding: set[str]) -> bool:
    phrase = words(key)
    phrase = phrase[1:] if len(phrase) > 1 and phrase[0] in _ARTICLES else phrase
    return any(padding.issuperset(said[:at] + said[at + len(phrase) :]) for at in _places(said, phrase)[:9])


def _explains(sentence: list[str], padding: set[str]) -> bool:
    content = set(sentence) - padding
    prose = len(content) >= 3 and len(set(sentence) & _FILLER) >= 2 and "answer" not in sentence
    return not content or (prose and not content & (_NEGATIONS | _HEDGES | {"fact", "really", "rather"}))
