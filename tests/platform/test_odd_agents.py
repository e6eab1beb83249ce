"""Agents as they are met in the field, and `check`, which diagnoses them."""

import gzip
import json
import re

import pytest
from aiohttp import web

from green_agent import assess
from green_agent.participants.diagnosis import diagnose
from tests.support.product import free_port, green_agent
from tests.support.scripted import ScriptedAgent, act
from tests.support.travellers import oracle

SOLVE = oracle()


class OldCardUnderAPath(ScriptedAgent):
    def routes(self):
        return [web.get("/a/b/.well-known/agent.json", self.get_card), web.post("/a/b", self.post)]


class StreamingOnly(ScriptedAgent):
    async def post(self, request):
        if (await request.json())["method"] != "message/stream":
            return web.json_response({"error": {"code": -32601}})
        reply = json.loads((await super().post(request)).text)["result"]["parts"][0]["text"]
        pieces = [{"artifactId": "a", "parts": [{"text": piece}]} for piece in (reply[:9], reply[9:])]
        events = [{"id": "t", "status": {"state": "working"}}, {"artifact": pieces[0]}]
        events += [{"artifact": pieces[1], "append": True}, {"status": {"state": "completed"}}]
        body = "".join(f"data: {json.dumps({'result': event})}\r\n\r\n" for event in events)
        return web.Response(text=body, content_type="text/event-stream")


class NewContextEachTurn(ScriptedAgent):
    async def post(self, request):
        answer = json.loads((await super().post(request)).text)
        old = answer["result"]["contextId"]
        answer["result"]["contextId"], self.contexts[f"{old}+"] = f"{old}+", self.contexts.pop(old)
        return web.json_response(answer)


AGENTS = {
    "an inner port": lambda: ScriptedAgent(SOLVE, card={"url": f"http://localhost:{free_port()}/"}),
    "claims 1.0": lambda: ScriptedAgent(SOLVE, card={"supportedInterfaces": [{"url": "/", "protocolVersion": "1.0"}]}),
    "claims 0.3": lambda: ScriptedAgent(SOLVE, version="1.0", card={"supportedInterfaces": None, "url": "/"}),
    "0.2": lambda: ScriptedAgent(SOLVE, card={"protocolVersion": "0.2.5"}),
    "old card under a path": lambda: OldCardUnderAPath(SOLVE),
    "streaming only": lambda: StreamingOnly(SOLVE, card={"capabilities": {"streaming": True}}),
    "a new context each turn": lambda: NewContextEachTurn(SOLVE),
    "reasons aloud": lambda: ScriptedAgent(lambda heard: f"Let me think {{a}}.\n```json\n{SOLVE(heard)}\n```\nThere."),
}


@pytest.mark.parametrize("kind", AGENTS)
async def test_an_odd_agent_is_assessed_like_any_other(kind):
    async with AGENTS[kind]() as participant:
        url = participant.url + "a/b" * isinstance(participant, OldCardUnderAPath)
        assert (await assess("travel", url, num_tasks=4))["pass_rate"] == 100


async def test_a_compression_bomb_is_not_unpacked(agent):
    bomb = web.Response(body=gzip.compress(bytes(2**26)), headers={"Content-Encoding": "gzip"})
    row = await assess("travel", (await agent(lambda heard: bomb)).url, num_tasks=1)
    assert "compressed" in row["metrics"]["faults"][0]["message"]


async def test_an_agent_that_refuses_a_large_message_has_a_fault_and_no_wrong_answer(agent):
    participant = await agent(lambda heard: SOLVE(heard) if len(heard) == 1 else web.Response(status=413))
    row = await assess("travel", participant.url, num_tasks=1)
    assert (row["counts"]["failed"], row["counts"]["participant_faults"]) == (0, 1)


def shopkeeper(remembered):
    def script(heard):
        if "shelf 7" in heard[-1]:
            return act("count_stock", shelf=7)
        return act("respond", content=" ".join(re.findall(r"amber\d+", remembered(heard))) or "None.")

    return script


async def test_check_passes_a_sound_agent(agent):
    done = await green_agent("check", (await agent(shopkeeper(" ".join))).url, "--json")
    assert [c["check"] for c in done.json["checks"] if c["passed"]] == [
        *("card", "version", "address", "reply", "memory", "isolation", "tool call")
    ]


async def test_check_names_each_fault_with_its_remedy(agent):
    everything = []
    scripts = {
        ("memory",): shopkeeper(lambda heard: heard[-1]),
        ("isolation",): shopkeeper(lambda heard: everything.append(heard[-1]) or " ".join(everything)),
        ("memory", "tool call"): lambda heard: "Hello.",
        ("reply",): lambda heard: web.Response(status=500),
        ("address",): lambda heard: web.Response(status=404),
    }
    for faults, script in scripts.items():
        findings = await diagnose((await agent(script)).url, 5)
        assert tuple(finding.check for finding in findings if finding.remedy) == faults
    done = await green_agent("check", f"http://127.0.0.1:{free_port()}")
    assert (done.code, "connection refused" in done.stdout, "Serve an agent card" in done.stderr) == (1, True, True)
