"""A benchmark from a CSV or JSON Lines file of questions."""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.questions.matching import FORMATS, PASSING_F1, Attempt, words
from benchmarks.questions.rows import COMPARE, Question, read_file, read_questions
from benchmarks.questions.table import Table
from green_agent import (
    AGENT,
    COMPARISON,
    USER,
    BadRequest,
    Benchmark,
    Check,
    File,
    Grade,
    Judge,
    Session,
    Settings,
    Step,
    Trial,
    judge_comparison,
    judge_rubric,
    one_line,
)

DEFAULT_JUDGE = "openai/gpt-4.1"


class Questions(Benchmark[Question]):
    def __init__(self, path: str) -> None:
        self._questions = questions = read_questions(Table(Path(path)))
        self.name, self.description = Path(path).stem, f"{len(questions):,} questions."
        self.version = f"1+{_digest(questions)}"
        if any(question.rubric or question.match == COMPARE for question in questions):
            self.defaults = {"judge_llm": DEFAULT_JUDGE}
        has_keywords = any(question.match == "keywords" for question in questions)
        self._key_words = set(words(" ".join({question.answer for question in questions}))) if has_keywords else set()

    def tasks(self, settings: Settings) -> Sequence[Question]:
        if not settings.judged and (unchecked := [q.id for q in self._questions if q.match not in FORMATS]):
            raise BadRequest(
                f"Question {unchecked[0]} has only judged checks, so without a judge any reply would pass."
            )
        return self._questions

    async def play(self, task: Question, session: Session) -> str:
        files = await asyncio.to_thread(_read, task.files) if task.files else ()
        await session.participant().turn([session.preset(USER, _asked(task), files=files)])
        return "answered"

    def grade(self, task: Question, trial: Trial) -> Grade:
        reply = _reply(trial)
        judged = [criterion.undecided() for criterion in task.rubric]
        judged += [Check(name=COMPARISON, passed=None)] * (task.match == COMPARE)
        if task.match not in FORMATS:
            given = bool((reply.text or "").strip() or reply.files)
            return Grade(checks=(Check(name="reply", passed=given, cause="unusable_action"), *judged), credit=given)
        attempt = Attempt(task.text, task.answer, reply.text or "", self._key_words)
        score = attempt.score(task.match)
        evidence = f"wanted {task.answer!r} ({task.match}), got {one_line(' '.join(attempt.sentences), 200)!r}"
        passed = score >= (PASSING_F1 if task.match == "f1" else 1)
        return Grade(
            checks=(Check(name="answer", passed=passed, score=score, evidence=evidence), *judged), credit=score
        )

    async def judge(self, task: Question, trial: Trial, judge: Judge) -> Sequence[Check]:
        checks = await judge_rubric(judge, task.rubric, trial)
        if task.match == COMPARE:
            reference = Step(actor=AGENT, text=task.answer, files=await asyncio.to_thread(_read, task.reference))
            checks.append(await judge_comparison(judge, trial.steps[0], _reply(trial), reference))
        return checks

    def idle_trial(self, task: Question) -> Trial:
        return Trial(ending="answered")

    def reference(self, task: Question) -> Sequence[Step] | None:
        if task.match not in FORMATS:
            return None
        answer = "; ".join(item.split("|")[0].strip() for item in task.answer.split(";"))
        return [Step(actor=AGENT, text=answer if task.match == "keywords" else f"ANSWER: {answer}")]

    def shortcuts(self, task: Question) -> Mapping[str, Sequence[Step]]:
        denial = Step(actor=AGENT, text=f"It is not {task.answer.replace(';', ',')}.")
        return {"deny the answer": [denial]} if task.match in FORMATS else {}

    def labelled_trials(self, task: Question) -> Sequence[tuple[Trial, bool]]:
        if not task.labelled:
            return ()
        asked = Step(actor=USER, text=_asked(task), files=_read(task.files), preset=True)
        return [(Trial(steps=(asked, Step(actor=AGENT, text=task.labelled[0])), ending="answered"), task.labelled[1])]


def _asked(task: Question) -> str:
    return f"{task.text}\n\n{FORMATS[task.match]}" if task.match in FORMATS else task.text


def _reply(trial: Trial) -> Step:
    return next((step for step in trial.steps if step.actor == AGENT), Step(actor=AGENT))


def _read(paths: Sequence[Path]) -> tuple[File, ...]:
    return tuple(map(read_file, paths))


def _digest(questions: Sequence[Question]) -> str:
    """Of what the questions say, however the file was saved."""
    said = hashlib.sha256("\0".join(f"{q.id}\0{q.text}\0{q.answer}\0{q.match}{q.rubric}" for q in questions).encode())
    for path in dict.fromkeys(path for question in questions for path in question.files + question.reference):
        said.update(path.read_bytes())
    return said.hexdigest()[:10]
