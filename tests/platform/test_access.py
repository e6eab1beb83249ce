"""Who may start a run, what a request may ask for, and where secrets must not go."""

import contextlib
import json
from pathlib import Path

import httpx
import pytest
from aiohttp import web

from green_agent import BadRequest, assess
from green_agent.participants import addresses, http
from green_agent.server.callbacks import Courier
from green_agent.server.policy import Policy
from tests.support.product import green_agent, kickoff_message, rows_of, rpc, served
from tests.support.scripted import ScriptedAgent, model_error
from tests.support.travellers import oracle, stuck_after

SOLVE = oracle()
TOKEN = "correct-horse-battery"


async def refusal(url, agent_url, **config):
    status = (await rpc(url, "message/send", kickoff_message(agent_url, **config)))["result"]["status"]
    assert status["state"] == "rejected"
    return status["message"]["parts"][0]["text"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1"])
def test_only_loopback_is_served_without_a_token_or_the_flag(host):
    with pytest.raises(BadRequest, match="GREEN_AGENT_TOKEN"):
        Policy().check_host(host)
    Policy(token=TOKEN).check_host(host)
    Policy(no_auth=True).check_host(host)


async def test_a_token_is_declared_and_demanded_also_by_kickoff(agent):
    participant = await agent(SOLVE)
    async with served("serve", env={"GREEN_AGENT_TOKEN": TOKEN}) as url, httpx.AsyncClient() as client:
        assert "bearer" in (await client.get(url + ".well-known/agent-card.json")).text
        assert (await client.get(url + "health")).json() == {"status": "ok", "runs": 0}
        for header in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": TOKEN}):
            assert (await client.post(url, json={}, headers=header)).status_code == 401
        scenario = f'green_agent.endpoint="{url}"\nconfig.num_tasks=1\n[[participants]]\nrole="agent"\n'
        Path("s.toml").write_text(f'{scenario}endpoint="{participant.url}"')
        assert (await green_agent("kickoff", "s.toml", "--json", env={"GREEN_AGENT_TOKEN": TOKEN})).json["score"] == 1
    assert "Authorization" not in participant.request.headers


async def test_without_a_token_nobody_can_rehearse_while_a_run_lasts(agent):
    participant = await agent(None)
    stuck = stuck_after(participant, 0, SOLVE)
    async with served("serve", "--no-auth") as url:
        params = {**kickoff_message(participant.url), "configuration": {"blocking": False}}
        task = (await rpc(url, "message/send", params))["result"]
        await stuck.wait()
        assert "busy" in await refusal(url, participant.url)
        await rpc(url, "tasks/cancel", {"id": task["id"]})
        assert "Unknown benchmark" in await refusal(url, participant.url, benchmark="none")


async def test_the_operators_limits(agent):
    live = (await agent(SOLVE)).url
    limits = "--allow-model", "openai/small*", "--allow-host", live[7:-1], "--token-budget", 1000, "--max-trials", 5
    async with served("serve", *limits) as url, httpx.AsyncClient() as client:
        assert "does not allow the model openai/big" in await refusal(url, live, user_llm="openai/big")
        assert "not among the hosts" in await refusal(url, url)
        assert "at most 1,000" in await refusal(url, live, token_budget=1001)
        assert "allows 5 trials" in await refusal(url, live, num_tasks=3, num_trials=2)
        assert "Unknown benchmark" in await refusal(url, live, benchmark=__file__)
        assert "api_base cannot be set" in await refusal(url, live, user_llm_args={"api_base": live})
        deep = await client.post(url, content="[" * 100_000, headers={"Content-Type": "application/json"})
        assert "nested" in deep.json()["error"]["message"]
        (row,) = rows_of((await rpc(url, "message/send", kickoff_message(live, num_tasks=5, concurrency=99)))["result"])
        assert (row["settings"]["token_budget"], row["settings"]["concurrency"]) == (1000, 8)


@pytest.mark.parametrize("host", ["169.254.0.7", "[fe80::7]", "[::ffff:169.254.0.7]"])
async def test_link_local_addresses_are_refused_before_any_socket_exists(host):
    with pytest.raises(BadRequest, match="link-local"):
        addresses.require_allowed(f"http://{host}/")
    with pytest.raises(BadRequest, match="link-local"):
        async with contextlib.aclosing(Courier(())) as courier:
            courier.check(f"http://{host}/")
    with pytest.raises(http.Refused):
        http._open_socket((0, 0, 0, "", (host.strip("[]"), 80)))


async def test_cards_and_redirects_cannot_lead_to_a_refused_address(stack, agent, monkeypatch):
    """The rule is made to refuse a second loopback address, so that a broken guard would still reach only us."""
    for module in ("addresses", "card"):
        monkeypatch.setattr(f"green_agent.participants.{module}.is_link_local", lambda host: host == "127.0.0.2")
    target = await agent(SOLVE)
    beyond = target.url.replace("127.0.0.1", "127.0.0.2")
    with pytest.raises(BadRequest, match="link-local"):
        await assess("travel", (await agent(SOLVE, card={"url": beyond})).url)
    redirecting = await agent(lambda heard: web.Response(status=307, headers={"Location": beyond}))
    with pytest.raises(Exception, match="link-local"):
        await assess("travel", redirecting.url)
    assert target.requests == []


async def test_no_secret_reaches_the_log_the_store_or_the_caller(stack, model, tmp_path):
    def quoting(heard):
        if len(participant.contexts) == 1:
            return f"I was sent {participant.request.headers['Authorization']}"
        return web.json_response({"error": {"code": 1, "message": f"{participant.request.url} {TOKEN}"}})

    participant = await stack.enter_async_context(ScriptedAgent(quoting))
    endpoint = await model(lambda r: model_error(400, f"Bad {endpoint.KEY}") if len(participant.contexts) > 1 else "Hi")
    env = {"GREEN_AGENT_PARTICIPANT_TOKENS": f"{participant.url}={TOKEN}", "GREEN_AGENT_SEED_SECRET": "pepper-pepper"}
    message = kickoff_message(participant.url + "?key=hunter2", num_tasks=3, concurrency=1, user_llm="openai/m")
    async with served("serve", env=env) as url:
        answer = await rpc(url, "message/send", message)
    lines = [json.loads(line) for line in url.log.splitlines()]
    assert next(line["task_id"] for line in lines if "attempt" in line and line["run_id"]) == "cheapest-fare-easy-1"
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file())
    everything = url.log + json.dumps(answer) + stored.decode("latin-1")
    assert "I was sent Bearer" in everything
    assert [secret for secret in (TOKEN, "hunter2", "pepper-", endpoint.KEY) if secret in everything] == []


async def test_a_participants_token_goes_to_its_url_alone(agent, monkeypatch):
    own, other = await agent(SOLVE), await agent(SOLVE)
    redirecting = await agent(lambda heard: web.Response(status=307, headers={"Location": other.url}))
    monkeypatch.setenv("GREEN_AGENT_PARTICIPANT_TOKENS", f"{own.url}={TOKEN} {redirecting.url}={TOKEN}")
    for participant in (own, redirecting):
        assert (await assess("travel", participant.url, num_tasks=1))["pass_rate"] == 100
    assert (own.request.headers["Authorization"], other.request.headers.get("Authorization")) == (
        f"Bearer {TOKEN}",
        None,
    )
