"""What the two frameworks share: finding their Python, listing their tasks, and reading their verdict."""

import contextlib
import hashlib
import json
import os
import shutil
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import parse_qsl

from benchmarks.guests.host import Guest, Host, Line
from green_agent import (
    BadRequest,
    Benchmark,
    Check,
    EvaluatorFault,
    Grade,
    Session,
    Settings,
    Task,
    Trial,
    ending_check,
)

SCORED = "scored"


class OutsideTasks(Benchmark[Task]):
    """Named as `SCHEME:TARGET?OPTION=VALUE&…`."""

    scheme: ClassVar[str]
    installation: ClassVar[str]
    environment: ClassVar[Mapping[str, str]] = {}

    def __init__(self, argument: str) -> None:
        target, mark, query = argument.partition("?")
        file, at, member = target.partition("@")
        if file and Path(file).expanduser().exists():
            target = f"{Path(file).expanduser().resolve()}{at}{member}"
        options = {"target": target, "arguments": {name: _value(text) for name, text in parse_qsl(query)}}
        program = Path(__file__).parent / "programs" / f"{self.scheme}_trial.py"
        self._guest = Guest(str(self.outside_scorer), self._python(), program, options, self.environment)
        found = self._guest.describe()
        self._tasks = [Task(id=task_id) for task_id in found["tasks"]]
        if not self._tasks:
            raise BadRequest(f"{self.outside_scorer} finds no task in {target}.")
        digest = hashlib.sha256(json.dumps([found["tasks"], options["arguments"]], sort_keys=True).encode()).hexdigest()
        self.name, self.version = f"{self.scheme}/{found['name']}", f"1+{found['version']}.{digest[:8]}"
        self.description = f"{found['name']}, run and scored by {self.outside_scorer}."
        self.source = f"{self.scheme}:{target}{mark}{query}"

    def open(self, settings: Settings) -> AbstractAsyncContextManager[Host]:
        return self._guest.hosted()

    def tasks(self, settings: Settings) -> Sequence[Task]:
        return self._tasks

    async def play(self, task: Task, session: Session) -> str:
        with contextlib.closing(await session.resource.connect()) as line:
            try:
                return await self.relay(await line.ask(task.id), line, session)
            except EOFError:
                raise EvaluatorFault(f"{self.outside_scorer} stopped in the middle of the trial.") from None

    @abstractmethod
    async def relay(self, message: Any, line: Line, session: Session) -> str:
        """From the guest's first message to the end. It leaves `scores` in the evidence, the deciding one first."""

    def grade(self, task: Task, trial: Trial) -> Grade:
        scores: Any = trial.evidence.get("scores") or {}
        name, score = next(iter(scores.items()), ("score", 0.0))
        evidence = f"{score:g}\n{trial.evidence.get('explanation') or ''}".strip()
        checks = ending_check(trial, SCORED), Check(name=name, passed=score >= 1, evidence=evidence)
        return Grade(checks=checks, credit=max(score, 0), figures=scores)

    def _python(self) -> str:
        variable = f"GREEN_AGENT_{self.scheme.upper()}_PYTHON"
        command = shutil.which(self.scheme)
        beside = command and str(Path(command).resolve().with_name("python"))
        if python := shutil.which(os.environ.get(variable) or beside or ""):
            return python
        raise BadRequest(
            f"{self.outside_scorer} is missing. Run `{self.installation}`, or set {variable} to its Python."
        )


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
