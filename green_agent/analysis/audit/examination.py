"""Putting one task through every probe."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from green_agent.analysis.audit.edits import Solution
from green_agent.analysis.audit.findings import Findings, Kind, Probe
from green_agent.analysis.audit.scripts import Rehearsal, Script, opening, transcript
from green_agent.analysis.audit.trivial import trivial_agents
from green_agent.core.benchmark import Task
from green_agent.core.changes import normalised, spelling
from green_agent.core.errors import one_line
from green_agent.core.grade import Grade
from green_agent.core.trial import Trial

REFERENCE = "reference solution"
NEIGHBOURS = 40
"""How many other tasks lend their answers and writes."""
ATTEMPTS = 8
"""How many edits of one kind are tried on a task."""
TELLING_LENGTH = 12
"""Text that is shorter may stand in a prompt by chance."""


@dataclass(frozen=True)
class Examination:
    rehearsal: Rehearsal
    solutions: Sequence[Solution]
    """One for each task. Its steps are empty where the benchmark has no reference solution."""
    findings: Findings

    @cached_property
    def _speech(self) -> Counter[str]:
        return Counter(line for solution in self.solutions for line in set(solution.speech))

    async def first_play(self, solution: Solution) -> Trial:
        return await self.rehearsal.play(solution.task, solution.steps)

    async def probe(self, solution: Solution, played: Trial) -> None:
        task, benchmark = solution.task, solution.benchmark
        dice = random.Random(task.id)
        others = [s for s in dice.sample(self.solutions, min(NEIGHBOURS, len(self.solutions))) if s is not solution]
        if solution.steps:
            self._read_reference(solution, played)
            await self._vary(solution, played)
            await self._damage(solution, played, others)
        self._find_leak(solution, played)

        answers = sorted({line for each in (solution, *others) for line in each.speech})
        agents = trivial_agents(answers, dice)
        if task.abstain:
            agents = {"abstain where that is right": agents["do nothing"]}
        for name, behaviour in agents.items():
            trial = await self.rehearsal.play(task, solution.brief_user, behaviour)
            self._note(name, "baseline" if task.abstain else "trivial", task, self._grade(task, trial))
        for name, script in benchmark.variations(task).items():
            await self._try(name, "solution", task, [script])
        for name, script in benchmark.shortcuts(task).items():
            await self._try(name, "trivial", task, [script])
        await self._try("look, then refuse", "baseline", task, solution.look_then_refuse())

    async def play_again(self, solution: Solution, played: Trial) -> None:
        again = await self.first_play(solution)
        if transcript(again) != transcript(played) or self._grade(solution.task, again) != self._grade(
            solution.task, played
        ):
            self.findings.unrepeatable.append(solution.task.id)

    def _read_reference(self, solution: Solution, played: Trial) -> None:
        task, findings = solution.task, self.findings
        self._note(REFERENCE, "solution", task, grade := self._grade(task, played))
        if grade.key_defect:
            findings.broken_keys[task.id] = grade.key_defect
        if failing := [call for call in played.calls() if call.error]:
            findings.failing_calls[task.id] = [call.name for call in failing]
            findings.failing_writes += [task.id] * any(solution.benchmark.is_write(task, call) for call in failing)

    async def _vary(self, solution: Solution, played: Trial) -> None:
        task, state = solution.task, self._state(solution.task, played)
        await self._try("an extra read", "solution", task, solution.extra_read())
        await self._try("lists reversed", "solution", task, solution.lists_reversed())
        await self._try("2.0 for 2", "solution", task, solution.numbers_respelled())
        await self._try("padded speech", "solution", task, solution.reworded("Happy to help!\n\n{}\n\nThanks.".format))

        def independent(trial: Trial) -> bool:
            return self._state(task, trial) == state and _errors(trial) == _errors(played)

        await self._try("writes in another order", "solution", task, solution.writes_swapped(), independent)

    async def _damage(self, solution: Solution, played: Trial, others: Sequence[Solution]) -> None:
        task, state = solution.task, self._state(solution.task, played)
        writes = [call for other in others for call in other.own_writes.values()]

        def takes_effect(trial: Trial) -> bool:
            return self._state(task, trial) != state

        await self._try("a write dropped", "damage", task, solution.write_dropped(), takes_effect)
        await self._try("an argument changed", "damage", task, solution.argument_changed(writes), takes_effect)
        await self._try("a stray write", "damage", task, solution.stray_write(writes), takes_effect)

        for script in solution.spoken_numbers("some"):
            without = self._grade(task, await self.rehearsal.play(task, script))
            if not without.passed or without.passed_strict is False:  # So the numbers are part of the answer.
                await self._try("a number inside another", "damage", task, solution.spoken_numbers("97{number}"))
                guesses = solution.spoken_numbers("{below} or {number} or {above}")
                await self._try("a number among guesses", "damage", task, guesses)

    def _find_leak(self, solution: Solution, played: Trial) -> None:
        prompt = opening(played, solution.benchmark.roles)
        secrets = [solution.task.id, *(line for line in solution.speech if self._speech[line] == 1)]
        for call in solution.writes.values():
            secrets += [json.dumps(call.arguments), repr(call.arguments)]
        if leaked := [secret for secret in secrets if len(secret) >= TELLING_LENGTH and secret in prompt]:
            self.findings.leaked_keys[solution.task.id] = one_line(leaked[0], 80)

    async def _try(
        self,
        name: str,
        kind: Kind,
        task: Task,
        scripts: Iterable[Script],
        counts: Callable[[Trial], bool] = lambda trial: True,
    ) -> None:
        """Of the scripts whose trials count, note the one that the grader gets most wrong."""
        scripts = list(scripts)
        chosen = random.Random(task.id).sample(scripts, min(ATTEMPTS, len(scripts)))
        trials = [await self.rehearsal.play(task, script) for script in chosen]
        if grades := [self._grade(task, trial) for trial in trials if counts(trial)]:
            worst = min if kind == "solution" else max
            self._note(name, kind, task, worst(grades, key=lambda grade: (bool(grade.passed_strict), grade.passed)))

    def _note(self, name: str, kind: Kind, task: Task, grade: Grade) -> None:
        if name in self.rehearsal.benchmark.excused(task):
            name, kind = f"{name} (excused)", "baseline"
        self.findings.probes.setdefault(name, Probe(kind)).add(task.id, grade)

    def _grade(self, task: Task, trial: Trial) -> Grade:
        return self.rehearsal.benchmark.grade(task, trial)

    def _state(self, task: Task, trial: Trial) -> str:
        benchmark = self.rehearsal.benchmark
        changes = [{"path": "/".join(path), path[-1]: new} for path, new in benchmark.changes(task, trial).items()]
        return spelling(normalised(changes, benchmark.ordered_arguments))


def _errors(trial: Trial) -> int:
    return sum(call.error for call in trial.calls())
