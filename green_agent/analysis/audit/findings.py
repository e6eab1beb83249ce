"""What an audit found, and whether the strict grade falls short."""

from dataclasses import dataclass, field
from typing import Literal

from green_agent.core.grade import Grade

Kind = Literal["solution", "damage", "trivial", "baseline"]
"""A solution should pass. Damage should fail, and a trivial agent nearly always. A baseline is only reported."""

TRIVIAL_SHARE = 0.02


@dataclass
class Probe:
    """One way of playing, over all tasks. The lists name the tasks with a wrong verdict, or a baseline's passes."""

    kind: Kind
    tried: int = 0
    kept: int = 0
    """Those tried that count for the strict grade."""
    published: list[str] = field(default_factory=list)
    strict: list[str] = field(default_factory=list)
    left_to_judge: list[str] = field(default_factory=list)
    """Those passes that a judge might still have failed."""

    def add(self, task_id: str, grade: Grade) -> None:
        remarkable = self.kind != "solution"
        self.tried += 1
        self.kept += grade.passed_strict is not None
        self.published += [task_id] * (grade.passed == remarkable)
        self.strict += [task_id] * (grade.passed_strict == remarkable)
        self.left_to_judge += [task_id] * (remarkable and grade.awaits_judge)

    @property
    def falls_short(self) -> bool:
        wrong = len(set(self.strict) - set(self.left_to_judge))
        return self.kind != "baseline" and wrong > TRIVIAL_SHARE * self.kept * (self.kind == "trivial")


@dataclass
class Findings:
    benchmark: str
    version: str
    tasks: int
    probes: dict[str, Probe] = field(default_factory=dict)
    broken_keys: dict[str, str] = field(default_factory=dict)
    """By task. These are left out of the strict grade."""
    failing_calls: dict[str, list[str]] = field(default_factory=dict)
    """The calls of each reference solution that the world refuses. Some are meant to be."""
    failing_writes: list[str] = field(default_factory=list)
    abstaining: dict[str, int] = field(default_factory=dict)
    """How many tasks of each category declare doing nothing to be right."""
    unrepeatable: list[str] = field(default_factory=list)
    """Tasks that went differently a second time: a reset that does not repeat, or state that leaks between trials."""
    leaked_keys: dict[str, str] = field(default_factory=dict)
    """What of the key or the task's id stands in the prompt."""
    crashes: dict[str, str] = field(default_factory=dict)
    """Where the benchmark's own code raised an error, which in a run would leave the trial unscored."""
    not_measured: list[str] = field(default_factory=list)
    """What the audit could not do, and why."""

    @property
    def shortfalls(self) -> list[str]:
        found = [
            f"{name}: wrongly {'fails' if probe.kind == 'solution' else 'passes'} {len(probe.strict)} of {probe.kept}"
            for name, probe in self.probes.items()
            if probe.falls_short
        ]
        faults = {
            "tasks that do not repeat": self.unrepeatable,
            "tasks whose prompt gives away the key": self.leaked_keys,
            "tasks on which the benchmark's code raises an error": self.crashes,
        }
        return found + [f"{fault}: {len(tasks)}" for fault, tasks in faults.items() if tasks]
