"""The files in `deploy/`, with real rows and real processes."""

import asyncio
import contextlib
import json
import os
import tomllib
from pathlib import Path

import duckdb
import httpx
import json5
import psutil
import pytest

from green_agent import assess
from tests.support.product import COMMAND, assess_over_a2a, finish, free_port, served, start
from tests.support.travellers import oracle

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.mark.slow
async def test_the_queries_sum_shards_and_count_only_whole_standard_runs(tmp_path):
    shards = [await assess("travel", "baseline", num_shards=3, shard_index=index) for index in range(3)]
    whole, few = await assess("travel", "baseline"), await assess("travel", "baseline", num_tasks=1)
    empty = await assess("travel", "idle", num_tasks=1, num_shards=2, shard_index=1)
    for key in ("score", "max_score", "strict_score", "floor_score"):
        assert sum(shard[key] for shard in shards) == whole[key]
    files = {"empty": [empty], "few": [few], "lacking": shards[:2], "doubled": [shards[0], *shards[:2]]}
    for name, rows in (files | {"sharded": shards, "whole": [whole]}).items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"participants": {"agent": name}, "results": rows}))
    db = duckdb.connect()
    db.execute(f"CREATE TABLE results AS SELECT * FROM read_json_auto('{tmp_path}/*.json')")
    overall, groups = (db.execute((DEPLOY / f"queries/{q}.sql").read_text()).fetchall() for q in ("overall", "groups"))
    rate = round(whole["pass_rate"], 1)
    assert sorted(overall) == [(name, "travel", "1", rate, rate, 0, 1) for name in ("sharded", "whole")]
    wanted = {f"{g['tag']}: {g['value']}": round(g["pass_rate"], 1) for g in whole["metrics"]["groups"]}
    assert {group: rate for name, _, _, group, rate in groups if name == "sharded"} == wanted


async def test_the_manifests_command_serves_its_config_with_unset_secrets(agent):
    manifest, scenario = (json5.loads((DEPLOY / f"amber-{n}.json5").read_text()) for n in ("manifest", "scenario"))
    config = manifest["metadata"]["assessment_config"]
    assert config == scenario["components"]["gateway"]["config"]["assessment_config"]
    assert config == tomllib.loads((DEPLOY / "scenario.toml").read_text())["config"]
    command = [word.replace("0.0.0.0", "127.0.0.1") for word in manifest["program"]["entrypoint"][1:]]
    async with served(*command, env=dict.fromkeys(manifest["program"]["env"], "")) as url:
        row = await assess_over_a2a(url, (await agent(oracle())).url, **config)
    assert (row["standard"], row["pass_rate"]) == (True, 100)


async def test_run_sh_follows_the_controllers_variables_and_dies_with_its_shell():
    port, card_url = free_port(), "https://controller.test/to_agent/1"
    env = {"AGENT_PORT": str(port), "AGENT_URL": card_url, "PORT": "1"}
    env["PATH"] = f"{Path(COMMAND).parent}:{os.environ['PATH']}"
    shell = await start("-c", "./run.sh; true", command="sh", cwd=DEPLOY, env=env)
    assert b"listening" in await shell.stderr.readline()
    started = psutil.Process(shell.pid).children(recursive=True)
    try:
        async with httpx.AsyncClient() as client:
            assert (await client.get(f"http://127.0.0.1:{port}/.well-known/agent.json")).json()["url"] == card_url
        shell.terminate()
        await finish(shell, seconds=20)
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection("127.0.0.1", port)
    finally:
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()
