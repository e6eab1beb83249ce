import asyncio
import hashlib
import shutil

import pytest
from aiohttp import web

from green_agent import DataSet, RunFailed, read_pins
from tests.support.product import green_agent
from tests.support.scripted import Server

FILES = {"data/tasks.json": b"[1, 2]", "src/code.py": b"PROMPT = 'hi'"}


class Mirror(Server):
    def __init__(self, files):
        self.files, self.hits = files, 0

    def routes(self):
        return [web.get("/owner/repo/abc/{path:.*}", self.get)]

    async def get(self, request):
        self.hits += 1
        body = self.files.get(request.match_info["path"])
        return web.Response(body=body, status=200 if body else 404)


def data_set():
    tasks, source = (read_pins(f"{hashlib.sha256(b).hexdigest()} {len(b)} {path}") for path, b in FILES.items())

    def export(folder):
        (folder / "prompt.txt").write_bytes((folder / "src/code.py").read_bytes()[-3:-1])

    return DataSet("sample", "owner/repo", "abc", tasks, source, export)


@pytest.fixture
async def mirror(stack, monkeypatch):
    server = await stack.enter_async_context(Mirror(dict(FILES)))
    monkeypatch.setenv("GREEN_AGENT_DATA_MIRROR", server.url)
    return server


async def test_first_use_downloads_once_exports_and_keeps_no_source(mirror):
    data = data_set()
    folders = await asyncio.gather(*(asyncio.to_thread(data.fetch) for _ in range(3)))
    assert sorted(path.name for path in folders[0].rglob("*")) == ["data", "prompt.txt", "tasks.json"]
    assert (data.read("prompt.txt"), mirror.hits, data.altered()) == ("hi", 2, [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [(None, "HTTP 404"), (b"[1, 3]", "checksum"), (b"x" * 10**6, "checksum")],
    ids=["missing", "wrong", "huge"],
)
async def test_a_failed_download_leaves_nothing_and_says_what_to_do(mirror, tmp_path, body, cause):
    mirror.files["data/tasks.json"] = body
    with pytest.raises(RunFailed, match=f"{cause}.*GREEN_AGENT_DATA"):
        await asyncio.to_thread(data_set().fetch)
    assert list((tmp_path / "home/data").iterdir()) == []


async def test_the_command_says_so_in_one_line():
    done = await green_agent("data", "fetch", "tau2", env={"GREEN_AGENT_DATA": ""})
    assert (done.code, done.stderr.count("\n")) == (3, 1)
    assert "by hand" in done.stderr


async def test_altered_data_changes_the_version_and_is_not_standard(tau2_data, tmp_path, model):
    await model(lambda request: "###STOP###")
    shutil.copytree(tau2_data, tmp_path / "data/tau2", copy_function=shutil.copyfile)
    (tmp_path / "data/tau2/data/tau2/domains/retail/policy.md").write_text("Be nice.")
    arguments = "run", "tau2/retail", "--agent", "idle", "--num-tasks", 1, "--json"
    done = await green_agent(*arguments, env={"GREEN_AGENT_DATA": str(tmp_path / "data")})
    assert done.json["benchmark_version"].endswith("+altered-data")
    assert "policy.md differs" in done.stderr
