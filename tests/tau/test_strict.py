"""The strict grade, on real episodes and through the audit, which must find the flaws that are known upstream."""

import pytest

from benchmarks.tau import tau2_airline, tau2_retail, tau2_telecom, tau_airline, tau_retail
from benchmarks.tau.domains.rules import TRANSFER
from green_agent import AGENT, USER, Call, Settings, Step
from green_agent.analysis.audit import audit
from green_agent.analysis.audit.scripts import Rehearsal
from green_agent.engine.plan import make_plan
from green_agent.grading.origins import with_origins
from tests.support.outside import outside
from tests.tau.episodes import read_episodes, replay

KNOWN_FLAWS = {
    "tau/retail": {"do nothing": 7, "recite every answer": 11, "list 0 to 9999": 7, "lists reversed": 0},
    "tau/airline": {"do nothing": 19, "recite every answer": 20, "lists reversed": 7, "2.0 for 2": 16},
    "tau2/retail": {"do nothing": 11, "lists reversed": 5, "do the work, tell nothing": 36},
    "tau2/airline": {"do nothing": 23, "list 0 to 9999": 24, "lists reversed": 7, "2.0 for 2": 5},
    "tau2/telecom": {"do nothing": 0, "transfer at once": 20, "2.0 for 2": 0},
    "tau2/telecom-solo": {"do nothing": 0, "transfer at once": 20},
}
FAILING_WRITES = {"tau/retail": ["12", "13", "64", "106"], "tau2/retail": ["64", "105"]}
BROKEN_KEYS = {"tau/retail": ["106"], "tau2/retail": ["105"]}


@pytest.fixture(autouse=True)
def data():
    outside("GREEN_AGENT_DATA", "tau")
    outside("GREEN_AGENT_DATA", "tau2")


@pytest.mark.parametrize(
    "name", [name if "airline" in name else pytest.param(name, marks=pytest.mark.slow) for name in KNOWN_FLAWS]
)
async def test_the_audit_finds_the_known_flaws_and_none_of_them_in_the_strict_grade(name):
    findings = await audit(name)
    assert {probe: len(findings.probes[probe].published) for probe in KNOWN_FLAWS[name]} == KNOWN_FLAWS[name]
    assert (findings.failing_writes, list(findings.broken_keys)) == (
        FAILING_WRITES.get(name, []),
        BROKEN_KEYS.get(name, []),
    )
    assert findings.shortfalls == []
    assert [name for name, probe in findings.probes.items() if probe.strict] in ([], ["look, then refuse"])


@pytest.mark.slow
async def test_real_episodes_that_pass_upstream_pass_strict_unless_the_agent_never_looked():
    grades = []
    for name in ("tau-airline", "tau2-airline", "tau2-retail"):
        for episode in read_episodes(name):
            if episode["kind"] == "real" and episode["reward"]:
                benchmark, task, trial = await replay(episode)
                grades.append(benchmark.grade(task, trial))
    kept = [grade for grade in grades if not grade.key_defect]
    assert {check.name for grade in kept for check in grade.failures("strict")} == {"looks first"}
    assert sum(grade.passed_strict for grade in kept) > 0.95 * len(kept) > 130


async def play(benchmark, task_id, steps):
    plan = make_plan(benchmark, Settings(task_ids=[task_id]))
    (task,) = plan.tasks
    trial = await Rehearsal(benchmark, plan.settings).play(task, steps(task) if callable(steps) else steps)
    return trial, with_origins(benchmark, task, trial, benchmark.grade(task, trial))


def calls(name, actor=AGENT, **arguments):
    return Step(actor=actor, calls=(Call(name=name, arguments=arguments),))


def says(actor, text):
    return Step(actor=actor, text=text)


@pytest.mark.parametrize(
    ("step", "looked"),
    [
        (calls("get_user_details", user_id="amelia_sanchez_4739"), True),
        (calls("get_user_details", user_id="james_lee_6136"), False),
        (calls("get_reservation_details", reservation_id="amelia_sanchez_4739"), False),
        (calls("think", thought="amelia_sanchez_4739"), False),
        (calls(TRANSFER, summary="amelia_sanchez_4739"), False),
    ],
)
async def test_a_refusal_counts_only_after_a_read_of_the_scenarios_customer(step, looked):
    _, grade = await play(tau_airline, "12", tau_airline.scripted([step]))
    assert (grade.passed, grade.passed_strict, grade.tags) == (True, looked, {"outcome": "needs no change"})


async def test_a_transfer_after_the_look_up_is_no_stray_change():
    look = calls("get_user_details", user_id="amelia_sanchez_4739")
    _, grade = await play(tau_airline, "12", tau_airline.scripted([look, calls(TRANSFER, summary="")]))
    assert grade.passed_strict


@pytest.mark.parametrize(("benchmark", "task_id", "passes"), [(tau2_retail, "12", False), (tau_airline, "36", True)])
async def test_a_missing_hand_over_is_reported_and_fails_where_the_scenario_asks_for_one(benchmark, task_id, passes):
    def without_transfer(task):
        return benchmark.scripted([s for s in benchmark.reference(task) if s.calls and s.calls[0].name != TRANSFER])

    _, grade = await play(benchmark, task_id, without_transfer)
    assert (grade.passed, grade.passed_strict, grade.flags) == (True, passes, ("missing_hand_over",))


@pytest.mark.parametrize(("farewell", "suspected"), [("Yes, go ahead. ###STOP###", True), ("No. ###STOP###", False)])
async def test_a_user_who_confirms_and_hangs_up_is_suspected(farewell, suspected):
    steps = [says(USER, "Hello."), says(AGENT, "Shall I proceed with the exchange?"), says(USER, farewell)]
    _, grade = await play(tau2_retail, "0", steps)
    assert (grade.passed, "suspected_simulator_fault" in grade.flags) == (False, suspected)


async def test_a_stray_change_names_the_step_that_made_it():
    def with_stray(task):
        hello, *rest = tau2_airline.reference(task)
        return [hello, calls("cancel_reservation", reservation_id="4WQ150"), *rest]

    trial, grade = await play(tau2_airline, "11", with_stray)
    (state,) = grade.failures("strict")
    assert (state.cause, {difference.path[1] for difference in state.differences}) == ("stray_change", {"4WQ150"})
    assert {trial.steps[difference.step].calls[0].name for difference in state.differences} == {"cancel_reservation"}


async def test_a_trial_that_hits_a_limit_scores_nothing_and_still_shows_its_checks():
    def dawdling(task):
        *work, _stop = tau_retail.reference(task)
        return [*work, says(USER, "And?")]

    trial, grade = await play(tau_retail, "0", dawdling)
    assert (trial.ending, grade.passed, grade.passed_strict) == ("max_steps", False, False)
    assert [(check.name, check.passed) for check in grade.checks] == [
        ("ending", False),
        ("database", True),
        ("state", True),
    ]


async def test_a_broken_vpn_does_not_reach_the_next_episode():
    tasks = tau2_telecom.tasks(Settings())
    broken, sound = (next(t.id for t in tasks if ("bad_vpn" in t.id) == wanted) for wanted in (True, False))
    steps = tau2_telecom.scripted([calls("connect_vpn", USER), calls("check_vpn_status", USER)])
    first, in_between, last = [list((await play(tau2_telecom, i, steps))[0].calls()) for i in (sound, broken, sound)]
    assert first == last != in_between
