"""One domain of τ²-bench."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pydantic_core import from_json

from benchmarks.tau.data import TAU2
from benchmarks.tau.domains.rules import Domain, DomainWorld, Json
from benchmarks.tau.judge import assertion_check, judge_assertions
from benchmarks.tau.referees import USER_STOP, Tau2Referee
from benchmarks.tau.tasks import Scenario, read_tau2_task
from green_agent import (
    AGENT,
    USER,
    Benchmark,
    Changes,
    Check,
    Grade,
    Model,
    ModelUser,
    Session,
    Settings,
    StateComparison,
    Trial,
    WorldTools,
    converse,
    ending_check,
)

DEFAULT_MODEL = "gpt-4.1-2025-04-14"


class Files:
    """All that a domain reads from disk, loaded once."""

    def __init__(self, domain: Domain) -> None:
        folder = f"data/tau2/domains/{domain.name}"
        self.policy = TAU2.read(f"{folder}/policy.md")
        self.database = domain.load_tau2(from_json(TAU2.read(f"{folder}/db.json")))
        self.tasks = [read_tau2_task(task) for task in from_json(TAU2.read(f"{folder}/tasks.json"))]
        self.splits = json.loads(TAU2.read(f"{folder}/split_tasks.json"))
        self.schemas: list[Json] = json.loads(TAU2.read(f"exported/{domain.name}/tools.json"))
        self.prompts: Json = json.loads(TAU2.read("exported/prompts.json"))
        self.guidelines = TAU2.read("data/tau2/user_simulator/simulation_guidelines.md")


class Tau2(Benchmark[Scenario]):
    version = f"1+{TAU2.commit[:7]}"
    splits = ("base", "train", "test")
    data = TAU2

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.name = f"tau2/{domain.name}"
        self.description = f"τ²-bench {domain.name}: customer service under a policy, with a model-played user."
        self.defaults = {
            "max_steps": 200,
            "user_llm": DEFAULT_MODEL,
            "user_llm_args": {"temperature": 0.0},
            "judge_llm": DEFAULT_MODEL,
        }
        self._wanted: dict[str, Changes] = {}

    @cached_property
    def files(self) -> Files:
        return Files(self.domain)

    def tasks(self, settings: Settings) -> Sequence[Scenario]:
        members = set(self.files.splits[settings.split])
        return [task for task in self.files.tasks if task.id in members]

    def world(self) -> DomainWorld:
        return self.domain.world(self.files.database, tau2=True)

    async def play(self, task: Scenario, session: Session) -> str:
        files = self.files
        assert session.user_model and session.settings.max_steps
        prompt = files.prompts["user_system_prompt"].format(
            global_user_sim_guidelines_with_persona=files.guidelines, instructions=task.instructions
        )
        tools: WorldTools[Any] = WorldTools(self.domain.tools, self.world(), files.schemas)
        agent = session.participant(instructions=files.policy, tools=tools)
        user = session.seat(USER, ModelUser(session.user_model, prompt))
        session.preset(AGENT, files.prompts["greeting"])
        return await converse(session, user, agent, Tau2Referee(session.settings.max_steps))

    def grade(self, task: Scenario, trial: Trial) -> Grade:
        replay = self.domain.tools.replay
        if task.id not in self._wanted:
            self._wanted[task.id] = replay(self.world(), task.key).changes()
        state = StateComparison(self._wanted[task.id], replay(self.world(), trial.calls()).changes())
        checks = (
            ending_check(trial, USER_STOP),
            state.check("database"),
            *(assertion_check(number, text) for number, text in enumerate(task.assertions, 1)),
        )
        return Grade(checks=checks, credit=state.credit(), has_strict=False)

    async def judge(self, task: Scenario, trial: Trial, model: Model) -> Sequence[Check]:
        return await judge_assertions(task.assertions, trial, self.files.prompts["nl_judge_messages"], model)

    def idle_trial(self, task: Scenario) -> Trial:
        return Trial(ending=USER_STOP)
