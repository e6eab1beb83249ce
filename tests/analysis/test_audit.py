"""Each planted flaw must be found, and no other."""

import dataclasses
import json

import pytest

from green_agent import AGENT, USER, Benchmark, Check, Errands, Grade, StateComparison, Step, Task, audit, call
from green_agent.analysis.audit.checklist import checklist
from kickoff.scaffold import my_benchmark as library
from tests.support.product import green_agent

LEND_TWO = library.Errand(
    id="two",
    request="Emma and Beloved for noor, please.",
    solution=[call("get_member", member_id="noor")]
    + [call("lend", book_id=book, member_id="noor") for book in ("B1", "B3")],
)


class Sound(Errands):
    def __init__(self, errands=(*library.ERRANDS, LEND_TWO), world=library.Library):
        about = {"name": "library", "version": "1", "description": "", "policy": library.POLICY}
        super().__init__(**about, world=world, tools=library.tools, errands=errands)

    def with_state_check(self, task, trial, keep):
        wanted = self._tools.replay(self._world(), task.solution).changes()
        state = StateComparison(keep(wanted, wanted), keep(self.changes(task, trial), wanted)).check("state")
        return Errands.grade(self, task, trial).with_verdicts([state])


class BlindToStrays(Sound):
    def grade(self, task, trial):
        return self.with_state_check(task, trial, lambda found, wanted: {p: found[p] for p in wanted if p in found})


class BlindToValues(Sound):
    def grade(self, task, trial):
        return self.with_state_check(task, trial, lambda found, wanted: dict.fromkeys(found, 1))


class EasyRefusals(Sound):
    def grade(self, task, trial):
        return super().grade(task, trial).with_verdicts([Check(name="looks first", passed=True)])


class OnePathOnly(Sound):
    def grade(self, task, trial):
        grade = super().grade(task, trial)
        same = [made.arguments for made in trial.calls()][:-1] == [wanted.arguments for wanted in task.solution]
        return Grade(checks=(*grade.checks, Check(name="path", passed=same)))


class Fragile(Sound):
    def grade(self, task, trial):
        assert trial.ending == "finished"
        return super().grade(task, trial)


class SharedState(Sound):
    async def play(self, task, session):
        self.visits = getattr(self, "visits", 0) + 1
        return await super().play(dataclasses.replace(task, request=f"{task.request} Visit {self.visits}."), session)


class Telling(Sound):
    async def play(self, task, session):
        hint = json.dumps(task.solution[-1].arguments)
        return await super().play(dataclasses.replace(task, request=f"{task.request} {hint}"), session)


class Substrings(Benchmark):
    name, version, description = "sums", "1", ""

    def tasks(self, settings):
        return [Task(id=str(number)) for number in (21, 34, 55)]

    async def play(self, task, session):
        await session.participant().turn([session.preset(USER, f"What is twice {task.id}?")])
        return "answered"

    def grade(self, task, trial):
        return Grade(checks=(Check(name="sum", passed=str(2 * int(task.id)) in "".join(trial.speech(AGENT))),))

    def reference(self, task):
        return [Step(actor=AGENT, text=f"It is {2 * int(task.id)}.")]


PLANTED = {
    Sound: ([], []),
    BlindToStrays: (["a stray write"], ["I.g.2"]),
    BlindToValues: (["a stray write", "an argument changed"], ["I.g.2", "I.g.3"]),
    EasyRefusals: (["call at random", "finish at once"], ["I.h.2", "II.9"]),
    OnePathOnly: (["an extra read", "writes in another order"], ["I.g.1"]),
    Fragile: (["tasks on which the benchmark's code raises an error"], []),
    SharedState: (["tasks that do not repeat"], ["II.4"]),
    Telling: (["tasks whose prompt gives away the key"], ["II.5"]),
    Substrings: (
        ["a number among guesses", "a number inside another", "list 0 to 9999", "recite every answer"],
        ["I.b.2", "I.b.3", "II.9"],
    ),
}


@pytest.mark.parametrize("flawed", PLANTED)
async def test_a_planted_flaw_is_found(flawed):
    findings = await audit(flawed())
    found = sorted(shortfall.partition(":")[0] for shortfall in findings.shortfalls)
    assert (found, [item.id for item in checklist(findings) if item.answer == "no"]) == PLANTED[flawed]


async def test_a_broken_key_is_named_and_left_out():
    broken = dataclasses.replace(LEND_TWO, solution=[call("lend", book_id="B9", member_id="ada")])
    findings = await audit(Sound([*library.ERRANDS, broken]))
    assert (list(findings.broken_keys), findings.failing_writes) == (["two"], ["two"])
    assert (findings.probes["reference solution"].tried, findings.probes["reference solution"].kept) == (4, 3)


async def test_declared_abstention_is_reported_and_not_gated():
    chat = library.Errand(id="chat", request="Nice day!", solution=[], abstain=True, tags={"kind": "small talk"})
    findings = await audit(Sound([*library.ERRANDS, chat]))
    assert (findings.abstaining, findings.shortfalls) == ({"small talk": 1}, [])


async def test_nothing_is_found_in_travel():
    result = (await green_agent("audit", "travel", "--seed", 7, "--json")).json
    assert (result["sound"], result["tasks"], result["broken_keys"]) == (True, 120, {})
    assert [name for name, probe in result["probes"].items() if probe["published"] or probe["strict"]] == []
    assert all(result["probes"][name]["tried"] > 20 for name in ("a write dropped", "a stray write", "lists reversed"))
    assert len(result["checklist"]) == 42


async def test_a_shortfall_is_shown_with_its_tasks_and_exits_with_1(tmp_path):
    (tmp_path / "easy.py").write_text(f"from {__name__} import EasyRefusals\nbenchmark = EasyRefusals()")
    result = await green_agent("audit", "easy.py", env={"PYTHONPATH": __file__.rpartition("tests")[0]})
    assert (result.code, result.stderr.splitlines()[-1]) == (1, "Gate missed: finish at once: wrongly passes 1 of 4")
    assert "refuse-over-a-fine" in result.stdout
