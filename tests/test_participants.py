"""Reaching participants over real sockets, and blaming them only for what they did."""

import asyncio
import json

import pytest
from aiohttp import web

from green_agent import BadRequest, RunFailed, assess
from green_agent.engine.store import Store
from tests.support.scripted import ScriptedAgent, act
from tests.support.travellers import oracle

SOLVE = oracle()


def text(words):
    return {"kind": "text", "text": words}


def task(state, *, status=None, artifact=None):
    return {
        "kind": "task",
        "id": "t1",
        "status": {"state": state, **({"message": {"parts": [text(status)]}} if status else {})},
        "artifacts": [{"parts": [text(artifact)]}] if artifact else [],
        "history": [{"parts": [text("Thinking…")]}],
    }


SHAPES = {
    "message without a context": lambda reply: {"kind": "message", "parts": [text(reply)]},
    "data part": lambda reply: {"kind": "message", "parts": [{"kind": "data", "data": json.loads(reply)}]},
    "artifact": lambda reply: task("completed", status="Done.", artifact=reply),
    "text and data": lambda reply: {"parts": [text(reply), {"kind": "data", "data": json.loads(reply)}]},
    "a draft, then the action": lambda reply: {"parts": [text(f"Not {act('undo')} yet."), text(reply)]},
    "split text": lambda reply: {"parts": [text(reply[:15]), text(reply[15:])]},
    "input required, in an artifact": lambda reply: task("input-required", status="Waiting.", artifact=reply),
    "status": lambda reply: task("completed", status=reply),
    "input required": lambda reply: task("input-required", status=reply, artifact="An earlier turn's."),
}


@pytest.mark.parametrize("version", ["0.3", "1.0"])
async def test_each_trial_has_a_context_of_its_own(agent, version):
    participant = await agent(SOLVE, version=version)
    row = await assess("travel", participant.url, num_tasks=10, num_trials=2)
    assert (row["pass_hat_k"], len(participant.contexts)) == ([100, 100], 20)
    assert row["participants"] == {"agent": {"url": participant.url, "name": "scripted", "version": "7"}}
    assert row["usage"]["participant"]["input_tokens"] is None


@pytest.mark.parametrize("shape", SHAPES)
async def test_reply_shapes(agent, shape):
    participant = await agent(lambda heard: SHAPES[shape](SOLVE(heard)))
    assert (await assess("travel", participant.url, num_tasks=2))["pass_rate"] == 100
    assert ("taskId" in participant.requests[-1]["params"]["message"]) == shape.startswith("input required")


async def test_a_working_task_is_polled(agent):
    answers = []

    def script(heard):
        if heard[-1] is None:
            return task("completed", artifact=answers.pop())
        answers.append(SOLVE(heard))
        return task("working", status="One moment.")

    assert (await assess("travel", (await agent(script)).url, num_tasks=1))["pass_rate"] == 100


async def test_integers_stay_integers_and_several_results_come_as_one_array(agent):
    calls = [{"name": "a", "arguments": {"n": 2, "x": 2.0, "id": 2**53 + 1}}, {"name": "b", "arguments": {}}]
    participant = await agent(lambda heard: SHAPES["data part"](json.dumps(calls)))
    row = await assess("travel", participant.url, num_tasks=1, max_steps=2)
    async with Store.open() as store:
        trial = await store.trial(row["run_id"], *row["task_rewards"])
    ((first, second),) = participant.contexts.values()
    assert json.dumps(next(trial.calls()).arguments) == '{"n": 2, "x": 2.0, "id": 9007199254740993}'
    assert json.loads(second) == [f"Error: there is no tool named '{name}'" for name in "ab"]
    assert first.startswith(trial.briefings["agent"])


async def test_a_card_may_advertise_a_wildcard_and_a_url_may_hold_a_secret(agent):
    participant = await agent(SOLVE, card={"url": "http://0.0.0.0:1/"})
    row = await assess("travel", participant.url.replace("//", "//me:hunter2@") + "?key=hunter2", num_tasks=1)
    assert (row["pass_rate"], participant.request.query["key"]) == (100, "hunter2")
    assert "hunter2" not in json.dumps(row)


async def test_a_url_without_a_card_is_rejected(agent):
    with pytest.raises(BadRequest, match="HTTP 404 for its card"):
        await assess("travel", (await agent(SOLVE)).url + "elsewhere")


@pytest.mark.parametrize("status", [401, 404])
async def test_a_participant_that_lets_no_message_in_gets_no_row(agent, status):
    participant = await agent(lambda heard: web.Response(status=status))
    with pytest.raises(RunFailed, match=f"HTTP {status} from {participant.url}.* 0 of 120"):
        await assess("travel", participant.url)


async def hang(participant):
    await asyncio.sleep(60)


async def drip(participant):
    response = web.StreamResponse()
    await response.prepare(participant.request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.05)


def drop(participant):
    participant.request.transport.abort()
    return web.Response()


FAULTS = {
    "HTTP 500": lambda _: web.Response(status=500),
    "no reply within 1 s": hang,
    "no reply within": drip,
    "the connection broke": drop,
    "not A2A": lambda _: web.Response(text='{"jsonrpc": "2.0", "res'),
    "neither a message nor a task": lambda _: {"answer": 42},
    "JSON-RPC error -32603: [2Jboom": lambda _: web.json_response(
        {"error": {"code": -32603, "message": "\x1b[2Jboom"}}
    ),
    "its task ended as failed. No quota.": lambda _: task("failed", status="No quota."),
    "over 16 MB": lambda _: "x" * 17 * 2**20,
}


@pytest.mark.parametrize("cause", FAULTS)
async def test_a_fault_costs_one_trial_and_buys_no_second_attempt(agent, cause):
    def script(heard):
        return FAULTS[cause](participant) if len(participant.requests) == 2 else SOLVE(heard)

    participant = await agent(script)
    row = await assess("travel", participant.url, num_tasks=3, concurrency=1, turn_timeout=1)
    assert row["counts"] == {"passed": 2, "failed": 0, "participant_faults": 1, "unscored": 0}
    assert (row["max_score"], len(participant.contexts)) == (3, 3)
    assert cause in row["metrics"]["faults"][0]["message"]


async def test_a_connection_is_not_reused_after_a_crash(agent):
    peers = []

    def script(heard):
        peers.append(participant.request.transport.get_extra_info("peername"))
        return web.Response(status=500)

    participant = await agent(script)
    await assess("travel", participant.url, num_tasks=3, concurrency=1)
    assert len(set(peers)) == 3


@pytest.mark.parametrize("reply", ["", act("respond", content=" ")])
async def test_an_empty_reply_is_a_failure_and_no_fault(agent, reply):
    row = await assess("travel", (await agent(lambda heard: reply)).url, num_tasks=1)
    assert (row["counts"]["failed"], row["metrics"]["failures"][0]["cause"]) == (1, "unusable_action")


@pytest.mark.parametrize("status", [429, 503])
async def test_a_busy_participant_is_asked_again(agent, status):
    participant = await agent(
        lambda heard: web.Response(status=status) if len(participant.requests) % 2 else SOLVE(heard)
    )
    assert (await assess("travel", participant.url, num_tasks=1))["pass_rate"] == 100


async def test_a_participant_that_is_briefly_down_is_waited_for(agent, model):
    participant = await agent(lambda heard: "Go on.")

    async def restart():
        await asyncio.sleep(0.3)
        await participant.__aenter__()

    async def customer(request):
        if len(endpoint.requests) == 2:
            await participant.stop()
            restarts.append(asyncio.create_task(restart()))
        return "Hello."

    endpoint, restarts = await model(customer), []
    row = await assess("travel", participant.url, num_tasks=1, user_llm="openai/actor")
    assert (row["counts"]["participant_faults"], row["usage"]["turns"]) == (0, 5)


async def test_when_the_participant_is_gone_trials_never_begun_are_not_zeros(agent):
    async def script(heard):
        if len(participant.contexts) == 3 and len(heard) == 2:
            stopping.append(asyncio.create_task(participant.stop()))
            await asyncio.sleep(60)
        return SOLVE(heard)

    participant, stopping = await agent(script), []
    with pytest.raises(RunFailed, match=r"participant is gone.* 3 of 120 trials are stored"):
        await assess("travel", participant.url, concurrency=1, turn_timeout=0.5)
    async with Store.open() as store:
        results = await store.results((await store.runs())[0].run.run_id)
    assert [result.outcome for result in results] == ["passed", "passed", "participant_fault"]


@pytest.mark.parametrize("trouble", ["reset", 401, 404, 502])
async def test_a_participant_that_dies_behind_a_proxy_gets_no_zeros_for_what_it_never_saw(stack, trouble):
    class BehindAProxy(ScriptedAgent):
        async def get_card(self, request):
            return web.Response(status=502) if self.contexts and trouble != 401 else await super().get_card(request)

        async def post(self, request):
            if len(self.requests) < 10:
                return await super().post(request)
            self.request = request
            return drop(self) if trouble == "reset" else web.Response(status=trouble)

    participant = await stack.enter_async_context(BehindAProxy(SOLVE))
    with pytest.raises(RunFailed, match="participant is gone"):
        await assess("travel", participant.url, concurrency=3, turn_timeout=0.5)
    async with Store.open() as store:
        assert (await store.runs())[0].trials == len(participant.contexts)
