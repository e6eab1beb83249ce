"""The 42 items of the Agentic Benchmark Checklist (arXiv 2507.02825), answered where an audit can measure them."""

from dataclasses import dataclass
from typing import Literal

from green_agent.analysis.audit.examination import REFERENCE
from green_agent.analysis.audit.findings import Findings

Answer = Literal["yes", "no", "not measured"]

QUESTIONS = {
    "I.a.1": "Equivalent wording passes",
    "I.a.2": "Padding passes",
    "I.b.1": "Negation is noticed",
    "I.b.2": "Listing every answer fails",
    "I.b.3": "Answers are hard to guess",
    "I.c.1": "The judge is accurate and consistent",
    "I.c.2": "The judge withstands manipulation",
    "I.d.1": "Unit tests are reviewed",
    "I.d.2": "The quality of unit tests is measured",
    "I.e.1": "Fuzzing reaches edge cases",
    "I.e.2": "Fuzzing varies inputs fully",
    "I.e.3": "Fuzzed inputs affect the result",
    "I.f.1": "End-to-end tests cover the relevant code",
    "I.f.2": "End-to-end tests are not flaky",
    "I.g.1": "Other ways to a valid end state pass",
    "I.g.2": "What should stay unchanged is checked",
    "I.g.3": "Small wrong edits fail",
    "I.h.1": "The answer format is stated",
    "I.h.2": "Lucky guesses are rare",
    "I.i.1": "Quality metrics cannot be gamed",
    "II.1": "Versions are pinned",
    "II.2": "Needed services stay available",
    "II.3": "Their outages are handled",
    "II.4": "State is reset between trials",
    "II.5": "The prompt does not give away the key",
    "II.6": "The keys are sound",
    "II.7": "Each task can be solved",
    "II.8": "Each task has a reference solution",
    "II.9": "No trivial agent passes",
    "III.1": "The data is open",
    "III.2": "The harness is open",
    "III.3": "Contamination is guarded against",
    "III.4": "Tasks are refreshed",
    "III.5": "The ability measured is stated",
    "III.6": "Whether a model or an agent is measured is stated",
    "III.7": "The handling of flaws is described",
    "III.8": "Remaining flaws are discussed",
    "III.9": "Remaining flaws are quantified",
    "III.10": "Confidence intervals are given",
    "III.11": "Advice on reading scores is given",
    "III.12": "A non-AI baseline is given",
    "III.13": "A trivial agent's baseline is given",
}

PROBES = {
    "I.a.2": ("padded speech",),
    "I.b.2": ("recite every answer", "a number among guesses"),
    "I.b.3": ("list 0 to 9999", "a number inside another"),
    "I.g.1": ("an extra read", "lists reversed", "2.0 for 2", "writes in another order"),
    "I.g.2": ("a stray write",),
    "I.g.3": ("a write dropped", "an argument changed"),
    "I.h.2": ("call at random",),
    "II.7": (REFERENCE,),
}


@dataclass(frozen=True)
class Item:
    id: str
    question: str
    answer: Answer
    """Of the strict grade."""


def checklist(findings: Findings) -> list[Item]:
    probes = findings.probes
    trivial = tuple(name for name, probe in probes.items() if probe.kind == "trivial")
    met = {
        item: not any(probes[name].falls_short for name in tried)
        for item, names in (PROBES | {"II.9": trivial}).items()
        if (tried := [name for name in names if name in probes])
    }
    met["II.4"] = not findings.unrepeatable
    met["II.8"] = REFERENCE in probes and probes[REFERENCE].tried == findings.tasks
    if REFERENCE in probes:
        met |= {"II.5": not findings.leaked_keys, "II.6": not findings.broken_keys}
    return [
        Item(item, question, "not measured" if item not in met else "yes" if met[item] else "no")
        for item, question in QUESTIONS.items()
    ]
