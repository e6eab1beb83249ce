"""The checks that upstream scores by. τ has the first two kinds, and τ² all five."""

from collections.abc import Iterator

from benchmarks.tau.domains.rules import DomainWorld
from benchmarks.tau.judge import assertion_check
from benchmarks.tau.stage import Key
from benchmarks.tau.tasks import Action, Assertion
from benchmarks.tau.values import mentions
from green_agent import AGENT, Call, Check, StateComparison, Trial


def published_checks(key: Key, trial: Trial, world: DomainWorld, state: StateComparison) -> Iterator[Check]:
    """The strict grade has its own versions of those that count for the published one alone."""
    task = key.task
    if "DB" in task.basis:
        yield state.check("database", rules=("published",))
    if "COMMUNICATE" in task.basis:
        # τ drops text beside a call. τ² counts it, although the user never hears it.
        steps = [step for step in trial.steps if key.stage.tau2 or not (step.calls or step.preset)]
        speech = [step.text for step in steps if step.actor == AGENT and step.text]
        for output in task.outputs:
            yield Check(name=f"mentions {output}", passed=mentions(output, speech), rules=("published",))
    if "ENV_ASSERTION" in task.basis:
        yield from (state_assertion(key, world, assertion) for assertion in task.assertions)
    if "ACTION" in task.basis:
        for action in task.key:
            made = any(_matches(action, call) for call in trial.calls())
            yield Check(name=f"calls {action.call.name}", passed=made, cause="missing_change")
    yield from (assertion_check(number, claim) for number, claim in enumerate(task.claims, 1))


def state_assertion(key: Key, world: DomainWorld, assertion: Assertion) -> Check:
    try:
        passed = key.stage.examine(world, assertion.call) == assertion.expected
    except Exception:  # The episode removed or wrecked what is examined. Upstream would drop it from the average.
        passed = False
    evidence = f"{assertion.call.arguments} should be {assertion.expected}"
    return Check(name=assertion.call.name, passed=passed, evidence=evidence, cause="missing_change")


def _matches(action: Action, call: Call) -> bool:
    """Upstream's flaw, kept: by default only the arguments that the agent chose to send are compared."""
    compared = call.arguments if action.compared is None else action.compared
    sent, wanted = ({k: v for k, v in c.arguments.items() if k in compared} for c in (call, action.call))
    return call.name == action.call.name and sent == wanted
