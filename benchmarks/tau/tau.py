"""One domain of τ-bench, the first generation."""

import json

from pydantic_core import from_json

from benchmarks.tau.benchmark import TauFamily
from benchmarks.tau.data import TAU
from benchmarks.tau.domains.rules import Domain
from benchmarks.tau.referees import TauReferee
from benchmarks.tau.stage import Stage
from benchmarks.tau.tasks import Scenario, read_tau_task
from green_agent import AGENT, USER, ModelUser, Session, converse


class Tau(TauFamily):
    version = f"1+{TAU.commit[:7]}"
    data = (TAU,)
    defaults = {"max_steps": 30, "user_llm": "gpt-4o"}

    def __init__(self, domain: Domain, splits: tuple[str, ...]) -> None:
        super().__init__(domain)
        self.name, self.splits = f"tau/{domain.name}", splits
        self.description = f"τ-bench {domain.name}: the first generation, whose tasks τ² has since corrected."

    def load(self) -> Stage:
        folder, exported = f"tau_bench/envs/{self.domain.name}", f"exported/{self.domain.name}"
        tables = self.domain.world.table_names()
        return Stage(
            self.domain,
            tau2=False,
            database={table: from_json(TAU.read(f"{folder}/data/{table}.json")) for table in tables},
            policy=TAU.read(f"{folder}/wiki.md"),
            prompts=json.loads(TAU.read("exported/prompts.json")),
            schemas={AGENT: json.loads(TAU.read(f"{exported}/tools.json"))},
            tasks={
                split: [read_tau_task(task) for task in from_json(TAU.read(f"{exported}/tasks_{split}.json"))]
                for split in self.splits
            },
        )

    async def play(self, task: Scenario, session: Session) -> str:
        stage = self.stage
        assert session.user_model and session.settings.max_steps
        prompt = stage.prompts["user_system_prompt"].replace("{instruction}", task.instructions)
        tools = stage.tools(AGENT, stage.key(task).world())
        agent = session.participant(instructions=stage.policy, tools=tools, runs=lambda calls: [0])
        user = session.seat(USER, ModelUser(session.user_model, prompt))
        session.preset(AGENT, stage.prompts["greeting"])
        return await converse(session, user, agent, TauReferee(session.settings.max_steps))
