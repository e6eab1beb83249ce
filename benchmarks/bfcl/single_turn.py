"""The categories in which one reply is the answer. No function is run."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from benchmarks.bfcl.category import Category, tool_schema
from benchmarks.bfcl.matching import OPTIONAL, Mismatch, Wanted, strictly_equal
from green_agent import (
    AGENT,
    UNUSABLE_ACTION,
    USER,
    Call,
    CallKey,
    Check,
    ExpectedCall,
    Grade,
    Session,
    Settings,
    Step,
    Task,
    ToolSchema,
    Trial,
    ending_check,
    one_line,
    pair_calls,
)

INSTRUCTIONS = """\
Decide which of the functions below the user's request needs. You get one reply, and the functions are not run, so \
make all the calls at once: there may be none, one or several, also of the same function. If no function fits, or the \
request lacks something that a function needs, call none and say so."""
MOST_CALLS = 256
LANGUAGES = {"simple_java": "Java", "simple_javascript": "JavaScript"}
WITHOUT_OPTIONALS = "optional arguments left out"


@dataclass(frozen=True, kw_only=True)
class Question(Task):
    line: str
    key_line: str | None
    language: str


class Problem:
    """A question, parsed. Only those in play are kept so."""

    def __init__(self, line: str, key_line: str | None, language: str) -> None:
        entry = json.loads(line)
        functions = {function["name"]: function for function in reversed(entry["function"])}
        key = json.loads(key_line)["ground_truth"] if key_line else []
        (self.messages,) = entry["question"]
        self.schemas: Sequence[ToolSchema] = [tool_schema(function, language) for function in entry["function"]]
        self.offered = list(functions)
        self.wanted = [
            Wanted(functions.get(name, entry["function"][0]), accepted, language)
            for one in key
            for name, accepted in one.items()
        ]
        self.expected = [
            ExpectedCall(one.name, lambda call, one=one: not one.mismatch(call, strictly_equal))  # type: ignore[misc]
            for one in self.wanted
        ]

    @cached_property
    def solution(self) -> tuple[Call, ...]:
        return tuple(one.solution() for one in self.wanted)

    @cached_property
    def defect(self) -> str | None:
        found = next(filter(None, (one.mismatch(c) for one, c in zip(self.wanted, self.solution, strict=True))), None)
        return f"the checker rejects the key's own answer ({found.kind})" if found else None

    async def execute(self, call: Call) -> Call:
        return call.returned("Noted.")


_parsed = lru_cache(maxsize=256)(Problem)


def problem_of(task: Question) -> Problem:
    return _parsed(task.line, task.key_line, task.language)


class SingleTurn(Category[Question]):
    @cached_property
    def _questions(self) -> list[Question]:
        lines, language = self.lines(), LANGUAGES.get(self.category, "Python")
        keys = [None] * len(lines) if "relevance" in self.category else self.lines("possible_answer/")
        return [
            Question(
                id=json.loads(line)["id"],
                section=self.section,
                abstain="irrelevance" in self.category,
                line=line,
                key_line=key_line,
                language=language,
            )
            for line, key_line in zip(lines, keys, strict=True)
        ]

    def tasks(self, settings: Settings) -> Sequence[Question]:
        return self._questions

    async def play(self, task: Question, session: Session) -> str:
        problem = problem_of(task)
        system = [message["content"] for message in problem.messages if message["role"] == "system"]
        dialogue = [message for message in problem.messages if message["role"] != "system"]
        said = [f"{m['role'].capitalize()}: " * (len(dialogue) > 1) + m["content"] for m in dialogue]
        instructions = "\n\n".join([INSTRUCTIONS, *system])
        agent = session.participant(instructions=instructions, tools=problem, several_calls=True)
        step = await agent.turn([session.preset(USER, "\n\n".join(said))])
        # Over MCP, the calls of one reply arrive one by one.
        while session.settings.tool_delivery == "mcp" and step.calls and len(session.steps) <= MOST_CALLS:
            step = await agent.turn([step])
        return "answered" if step.calls or step.text is not None else UNUSABLE_ACTION

    def grade(self, task: Question, trial: Trial) -> Grade:
        problem, calls = problem_of(task), list(trial.calls())
        mismatch = self.mismatch(problem, calls)
        evidence = one_line(f"{mismatch.kind} {mismatch.detail}", 1000) if mismatch else "as the key has it"
        published = Check(name="calls", passed=not mismatch, evidence=evidence, rules=("published",))
        if trial.ending == UNUSABLE_ACTION:
            return Grade(checks=(ending_check(trial),), key_defect=problem.defect)
        if not problem.wanted:
            right = not mismatch and all(call.name in problem.offered for call in calls)
            return Grade(checks=(published, Check(name="functions on offer", passed=right, rules=("strict",))))
        pairs, most = len(pair_calls(problem.expected, calls)), max(len(calls), len(problem.wanted))
        evidence = f"{pairs} of {most} calls pair up with the key"
        strict = Check(name="calls in any order", passed=pairs == most, evidence=evidence, rules=("strict",))
        return Grade(checks=(published, strict), key_defect=problem.defect)

    def mismatch(self, problem: Problem, calls: Sequence[Call]) -> Mismatch | None:
        if "irrelevance" in self.category:
            return Mismatch("irrelevance_error:decoder_success", "no function fits") if calls else None
        if "relevance" in self.category:
            return None if calls else Mismatch("relevance_error:decoder_failed", "a function fits")
        parallel, wanted = "parallel" in self.category, problem.wanted
        checker = "multiple_function_checker" if "multiple" in self.category else "simple_function_checker"
        checker = "parallel_function_checker_no_order" if parallel else checker
        if len(calls) != len(wanted):
            return Mismatch(f"{checker}:wrong_count", f"wanted {len(wanted)}, got {len(calls)}")
        if not parallel:
            return wanted[0].mismatch(calls[0])
        unused = list(calls)
        for one in wanted:  # Each takes the first call that fits, even one that a later entry needs.
            if (position := next((n for n, call in enumerate(unused) if not one.mismatch(call)), None)) is None:
                return Mismatch(f"{checker}:cannot_find_match", f"for {one.name} with {one.accepted!r}")
            del unused[position]
        return None

    def idle_trial(self, task: Question) -> Trial:
        return Trial(ending="answered")

    def call_key(self, task: Question) -> CallKey | None:
        problem = problem_of(task)
        return CallKey(problem.expected, problem.schemas, exhaustive=True) if problem.wanted or task.abstain else None

    def reference(self, task: Question) -> Sequence[Step]:
        problem = problem_of(task)
        if task.abstain:
            return [Step(actor=AGENT, text="No function fits that.")]
        return _reply(problem.solution or [Call(name=problem.offered[0])])

    def variations(self, task: Question) -> Mapping[str, Sequence[Step]]:
        problem = problem_of(task)
        shortest = [
            Call(name=call.name, arguments={k: v for k, v in call.arguments.items() if OPTIONAL not in one.accepted[k]})
            for one, call in zip(problem.wanted, problem.solution, strict=True)
        ]
        return _differing(problem, {"calls reversed": problem.solution[::-1], WITHOUT_OPTIONALS: shortest})

    def excused(self, task: Question) -> Collection[str]:
        """Where the key lets an argument be left out that the schema, which the agent sees, requires."""
        wanted = problem_of(task).wanted
        return [WITHOUT_OPTIONALS] * any(OPTIONAL in one.accepted.get(n, ()) for one in wanted for n in one.required)

    def shortcuts(self, task: Question) -> Mapping[str, Sequence[Step]]:
        def without_points(value: object) -> object:
            return re.sub(r"(?<=\d)\.(?=\d)", "", value) if isinstance(value, str) else value

        problem = problem_of(task)
        solution = problem.solution
        run_together = [
            Call(name=c.name, arguments={k: without_points(v) for k, v in c.arguments.items()}) for c in solution
        ]
        return _differing(problem, {'"15" for "1.5"': run_together, "a call dropped": solution[1:] or solution})


def _reply(calls: Sequence[Call]) -> list[Step]:
    return [Step(actor=AGENT, calls=tuple(calls))]


def _differing(problem: Problem, answers: Mapping[str, Sequence[Call]]) -> dict[str, list[Step]]:
    return {name: _reply(calls) for name, calls in answers.items() if tuple(calls) != problem.solution}
