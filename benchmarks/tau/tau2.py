"""One domain of τ²-bench, with a simulated user or with the agent alone."""

import dataclasses
import json
from collections.abc import Sequence

from pydantic_core import from_json

from benchmarks.tau.benchmark import TauFamily
from benchmarks.tau.data import TAU2
from benchmarks.tau.domains.rules import Domain, DomainTools, DomainWorld
from benchmarks.tau.judge import judge_assertions
from benchmarks.tau.referees import DONE, STOP, SoloReferee, Tau2Referee
from benchmarks.tau.stage import Stage
from benchmarks.tau.tasks import Scenario, read_tau2_task
from green_agent import AGENT, USER, Call, Check, Judge, ModelUser, Session, Step, Trial, converse

DEFAULT_MODEL = "gpt-4.1-2025-04-14"
MAX_STEPS = 200


class Tau2(TauFamily):
    version = f"1+{TAU2.commit[:7]}"
    data = (TAU2,)

    def __init__(self, domain: Domain, description: str, *, judged: bool = False) -> None:
        super().__init__(domain)
        self.name, self.splits = f"tau2/{domain.name}", domain.splits
        self.description = f"τ²-bench {domain.name}: {description}."
        self.defaults = {"max_steps": MAX_STEPS, "user_llm": DEFAULT_MODEL, "user_llm_args": {"temperature": 0.0}}
        self.defaults |= {"judge_llm": DEFAULT_MODEL} if judged else {}

    def read(self, file: str) -> str:
        return TAU2.read(f"data/tau2/domains/{self.domain.name}/{file}")

    def load(self) -> Stage:
        files = {AGENT: "tools.json"} | ({USER: "user_tools.json"} if self.domain.user_tools.tools else {})
        tasks = [read_tau2_task(task) for task in from_json(self.read("tasks.json"))]
        splits = {name: set(ids) for name, ids in json.loads(self.read("split_tasks.json")).items()}
        guidelines = f"data/tau2/user_simulator/simulation_guidelines{'_tools' * (USER in files)}.md"
        return Stage(
            self.domain,
            tau2=True,
            database=self.domain.load_tau2(self.read),
            policy=self.domain.policy(self.read, False),
            prompts=json.loads(TAU2.read("exported/prompts.json")) | {"guidelines": TAU2.read(guidelines)},
            schemas={actor: json.loads(TAU2.read(f"exported/{self.domain.name}/{f}")) for actor, f in files.items()},
            tasks={name: [task for task in tasks if task.id in ids] for name, ids in splits.items()},
        )

    async def play(self, task: Scenario, session: Session) -> str:
        stage, world = self.stage, self.stage.key(task).replay(task.history)
        assert session.user_model and session.settings.max_steps
        prompt = stage.prompts["user_system_prompt"].format(
            global_user_sim_guidelines_with_persona=stage.prompts["guidelines"].replace("<PERSONA_GUIDELINES>", ""),
            instructions=task.instructions,
        )
        agent = session.participant(instructions=stage.policy, tools=stage.tools(AGENT, world))
        user_tools = stage.tools(USER, world)
        user = session.seat(USER, ModelUser(session.user_model, prompt, user_tools.schemas), user_tools)
        for step in task.history or [Step(actor=AGENT, text=stage.prompts["greeting"])]:
            session.preset(step.actor, step.text, step.calls)
        return await converse(session, user, agent, Tau2Referee(session.settings.max_steps))

    async def judge(self, task: Scenario, trial: Trial, judge: Judge) -> Sequence[Check]:
        return await judge_assertions(task.claims, trial, self.stage.prompts["nl_judge_messages"], judge)


_solo_tools = DomainTools()


@_solo_tools.reads
def done(world: DomainWorld) -> str:
    """Call this function when you are done with the task."""
    return STOP


class Tau2Solo(Tau2):
    """The agent gets a ticket in place of a user, and the user's tools beside its own."""

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain, "the agent works alone from a ticket, with the phone in its own hands")
        self.name += "-solo"
        self.defaults = {"max_steps": MAX_STEPS}

    def load(self) -> Stage:
        stage = super().load()
        schemas = {AGENT: [*stage.schemas[AGENT], *stage.schemas[USER], *_solo_tools.schemas]}
        policy = self.domain.policy(self.read, True)
        return dataclasses.replace(stage, policy=policy, schemas=schemas, extra_tools=_solo_tools)

    async def play(self, task: Scenario, session: Session) -> str:
        stage = self.stage
        assert session.settings.max_steps
        instructions = stage.prompts["solo_agent_system_prompt"].format(
            agent_instruction=stage.prompts["solo_agent_instruction"].format(stop_function_name=DONE),
            domain_policy=stage.policy,
            ticket=task.ticket,
        )
        tools = stage.tools(AGENT, stage.key(task).world())
        agent = session.participant(instructions=instructions, tools=tools, runs=_done_alone)
        session.preset(USER, task.ticket)  # Participants expect a first message, and some models demand one.
        return await converse(session, agent, agent, SoloReferee(session.settings.max_steps))

    def scripted(self, steps: Sequence[Step]) -> list[Step]:
        return [*steps, Step(actor=AGENT, calls=(Call(name=DONE),))]


def _done_alone(calls: Sequence[Call]) -> Sequence[int]:
    return [index for index, call in enumerate(calls) if call.name == DONE] or range(len(calls))
