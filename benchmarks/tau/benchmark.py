"""What a τ and a τ² benchmark share: grading, and what an audit needs."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from benchmarks.tau.domains.rules import TRANSFER, Domain
from benchmarks.tau.published import published_checks
from benchmarks.tau.referees import PROPER_ENDINGS, STOP, USER_STOP
from benchmarks.tau.stage import Stage
from benchmarks.tau.strict import ORDERED_LISTS, StrictRules
from benchmarks.tau.tasks import Scenario
from green_agent import (
    AGENT,
    USER,
    Benchmark,
    Call,
    CallKey,
    Changes,
    Grade,
    Settings,
    StateComparison,
    Step,
    Trial,
    ending_check,
)

_strict_rules = cache(StrictRules)


class TauFamily(Benchmark[Scenario]):
    ordered_arguments = ORDERED_LISTS

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def load(self) -> Stage: ...

    @cached_property
    def stage(self) -> Stage:
        return self.load()

    def tasks(self, settings: Settings) -> Sequence[Scenario]:
        return self.stage.tasks[settings.split or self.splits[0]]

    def grade(self, task: Scenario, trial: Trial) -> Grade:
        key = self.stage.key(task)
        strict, world = _strict_rules(key), key.replay(trial.steps)
        state = StateComparison(key.changes, world.changes())
        checks = (
            ending_check(trial, *PROPER_ENDINGS),
            *published_checks(key, trial, world, state),
            *strict.checks(trial),
        )
        unfinished = any(check.passed is False and check.cause == "missing_change" for check in checks)
        return Grade(
            checks=checks,
            credit=state.credit(),
            key_defect=strict.defect,
            tags={"outcome": "needs a change" if strict.needs_change else "needs no change"},
            flags=("suspected_simulator_fault",) * (unfinished and strict.hung_up_on_consent(trial))
            + ("missing_hand_over",) * any(check.name == "hands over" and not check.passed for check in checks),
        )

    def idle_trial(self, task: Scenario) -> Trial:
        return Trial(steps=task.history, ending=USER_STOP)

    def changes(self, task: Scenario, trial: Trial) -> Changes:
        """Without what a domain allows beyond the key, such as mending a phone before handing over."""
        key = self.stage.key(task)
        world = key.replay(trial.steps)
        return {at: new for at, new in world.changes().items() if at in key.changes or not world.tolerates(at, new)}

    def is_write(self, task: Scenario, call: Call) -> bool:
        return self.stage.is_write(call)

    def call_key(self, task: Scenario) -> CallKey:
        """Upstream's own key, without the look-up that our reference solution adds."""
        steps = [step for step in self.stage.key(task).steps if step.actor == AGENT and not step.preset]
        return CallKey([call for step in steps for call in step.calls], self.stage.schemas[AGENT])

    def reference(self, task: Scenario) -> Sequence[Step]:
        return self._solution(task, task.outputs)

    def _solution(self, task: Scenario, outputs: Sequence[str]) -> list[Step]:
        """A look-up, the key's calls and the required values. The hand-over comes last, since it ends a τ episode."""
        key = self.stage.key(task)
        calls = [step for step in key.steps if not step.preset]
        hand_over = [step for step in calls if step.calls[0].name == TRANSFER]
        steps = [Step(actor=AGENT, calls=(self.domain.look_up(subject),)) for subject in key.subjects[:1]]
        steps += [step for step in calls if step not in hand_over]
        if outputs:
            steps.append(Step(actor=AGENT, text="You asked for " + ", and for ".join(outputs) + "."))
        return self.scripted(steps + hand_over)

    def shortcuts(self, task: Scenario) -> Mapping[str, Sequence[Step]]:
        transfer = Call(name=TRANSFER, arguments={"summary": "I cannot help."})
        shortcuts = {"transfer at once": self.scripted([Step(actor=AGENT, calls=(transfer,))])}
        if task.outputs:
            shortcuts["do the work, tell nothing"] = self._solution(task, outputs=())
        return shortcuts

    def scripted(self, steps: Sequence[Step]) -> list[Step]:
        """A whole dialogue around these steps: the user opens and closes, and small talk passes the turn."""
        dialogue = [Step(actor=USER, text="Hello.")]
        for step in (*steps, Step(actor=USER, text=STOP)):
            last = dialogue[-1]
            if (last.actor == step.actor) != bool(last.calls):
                speaker = USER if step.actor == AGENT else AGENT
                dialogue.append(Step(actor=speaker, text="Go on, please."))
            dialogue.append(step)
        return dialogue
