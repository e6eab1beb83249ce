import contextlib
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.outside import outside
from tests.support.product import served
from tests.support.scripted import ScriptedAgent, ScriptedModel

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")

# A shell starts background jobs with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's keys, runs or `.env`, and none can reach beyond loopback for data."""
    for name in ("GREEN_AGENT_DATA", "GREEN_AGENT_REFERENCE", "GREEN_AGENT_OLD_SDK"):
        if path := os.environ.get(name):
            monkeypatch.setenv(name, str(Path(path).absolute()))
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_SEED_SECRET"))]:
        monkeypatch.delenv(name)
    for name in ("HOST", "AGENT_PORT", "AGENT_URL", "GREEN_AGENT_TOKEN", "GREEN_AGENT_PARTICIPANT_TOKENS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GREEN_AGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GREEN_AGENT_DATA_MIRROR", "http://127.0.0.1:1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tau2_data():
    return outside("GREEN_AGENT_DATA", "tau2")


@pytest.fixture
async def stack():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def url(stack):
    """The green agent, as a process."""
    return await stack.enter_async_context(served("serve"))


@pytest.fixture
def agent(stack):
    """Starts a scripted participant."""
    return lambda script, **options: stack.enter_async_context(ScriptedAgent(script, **options))


@pytest.fixture
def model(stack, monkeypatch):
    """Starts a scripted model endpoint, and points litellm at it."""

    async def start(script):
        endpoint = await stack.enter_async_context(ScriptedModel(script))
        for name, value in endpoint.environment.items():
            monkeypatch.setenv(name, value)
        return endpoint

    return start
