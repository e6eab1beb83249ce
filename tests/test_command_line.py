import asyncio
import signal
import socket

import pytest

from tests.support.product import finish, free_port, green_agent, start
from tests.support.travellers import oracle


def scenario(path, participant, *, config="num_tasks = 3", encoding="utf-8"):
    port = free_port()
    green = f'endpoint = "http://127.0.0.1:{port}"\ncmd = "green-agent serve --port {port}"'
    text = f'[green_agent]\n{green}\n[[participants]]\nrole = "agent"\n{participant}\n[config]\n{config}\n'
    path.write_text(text, encoding=encoding, newline="\r\n")
    return port


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def assert_one_line(done, cause, code=2):
    assert (done.code, done.stdout, done.stderr.count("\n")) == (code, "", 1), done.stderr
    assert cause in done.stderr


async def test_kickoff_starts_assesses_and_stops(tmp_path):
    port = free_port()
    white = f'endpoint = "http://127.0.0.1:{port}"\ncmd = "python -m kickoff white baseline --port {port}"'
    green_port = scenario(tmp_path / "s.toml", white, config="num_tasks = 3\ncolour = 1", encoding="utf-8-sig")
    done = await green_agent("kickoff", "s.toml", "--json")
    assert done.json["counts"] == {"passed": 2, "failed": 1, "participant_faults": 0, "unscored": 0}
    assert done.stderr == "Warning: Ignored the unknown setting 'colour'.\n"
    assert is_free(port)
    assert is_free(green_port)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_an_interrupted_kickoff_stops_what_it_started(tmp_path, agent, stop):
    asked = asyncio.Event()
    participant = await agent(lambda heard: asked.set() or asyncio.sleep(60))
    port = scenario(tmp_path / "s.toml", f'endpoint = "{participant.url}"')
    process = await start("kickoff", "s.toml")
    await asked.wait()
    process.send_signal(stop)
    assert_one_line(await finish(process), "Interrupted", code=3)
    assert is_free(port)
    assert (await green_agent("runs", "--json")).json[0]["status"] == "cancelled"


@pytest.mark.parametrize(
    ("participant", "config", "cause"),
    [
        ('endpoint = "{dead}"\ncmd = "green-agent white nobody"', "", "Unknown participant 'nobody'"),
        ('endpoint = "{dead}"\ncmd = "no-such-program"', "", "Cannot start `no-such-program`"),
        ('endpoint = "{live}"\ncmd = "green-agent white idle"', "", "already in use"),
        ('endpoint = "{live}"', 'benchmark = "nope"', "Unknown benchmark 'nope'"),
        ('endpoint = "{live}"', "benchmark = nope", "not valid TOML"),
        ('endpoint = "{live}"', "[confg]", "confg"),
        ("", "", "participants.0.endpoint"),
    ],
)
async def test_a_bad_scenario_gives_one_line(tmp_path, agent, participant, config, cause):
    urls = {"live": (await agent(str)).url, "dead": f"http://127.0.0.1:{free_port()}"}
    scenario(tmp_path / "s.toml", participant.format(**urls), config=config)
    assert_one_line(await green_agent("kickoff", "s.toml"), cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run nope --agent idle", "Unknown benchmark 'nope'"),
        ("run travel --agent idle --task-ids 999", "Unknown task id 999"),
        ("run travel --agent idle --agent agent=baseline", "Two agents"),
        ("run travel --agent judge=idle", "Unknown role 'judge'"),
        ("run travel --agent http://127.0.0.1:1", "No agent answers at http://127.0.0.1:1: connection refused"),
        ("run travel --agent localhost:9019", "not a valid http"),
        ("run travel --agent idle --num-tasks many", "num_tasks"),
        ("run tau2/retail --agent idle", "set OPENAI_API_KEY"),
        ("run travel --agent llm:nobody-knows", "Unknown model"),
        ("kickoff absent.toml", "Cannot read absent.toml"),
        ("data fetch nope", "Unknown data set"),
    ],
)
async def test_bad_input_gives_one_line(arguments, cause):
    assert_one_line(await green_agent(*arguments.split(), env={"OPENAI_API_KEY": ""}), cause)


async def test_a_port_in_use_gives_one_line(agent):
    assert_one_line(await green_agent("serve", "--port", (await agent(str)).port), "Address already in use")


async def test_run_prints_a_summary_in_which_an_agents_name_is_only_text(agent):
    participant = await agent(oracle(), card={"name": "[bold]\x1b[31mBest[/nothing]"})
    ids = "--task-ids", "refund-easy-1,group-hard-4", "--task-ids", "outage-easy-1"
    done = await green_agent("run", "travel", "--agent", f"agent={participant.url}", *ids)
    assert "[bold] [31mBest[/nothing] on travel: 100.0% (3 of 3 tasks" in done.stdout
    second = (await green_agent("run", "travel", "--agent", "idle", "--num-tasks", 1, "--json")).json
    runs = (await green_agent("runs", "--json")).json
    assert [run["passed"] for run in runs] == [0, 3]
    assert runs[0]["run_id"] == second["run_id"]
    assert second["run_id"] in (await green_agent("runs")).stdout


async def test_keys_come_from_a_dotenv_file_as_editors_save_it(tmp_path, model, monkeypatch):
    endpoint = await model(lambda request: "Hello.")
    monkeypatch.delenv("OPENAI_API_KEY")
    (tmp_path / ".env").write_text('OPENAI_API_KEY = "sk-file"\r\n', encoding="utf-8-sig")
    options = "--user-llm", "openai/m", "--user-llm-args", '{"temperature": 0.5}', "--num-tasks", 1, "--json"
    assert (await green_agent("run", "travel", "--agent", "idle", *options)).json["counts"]["failed"] == 1
    assert endpoint.requests[0]["temperature"] == 0.5


async def test_list():
    assert {"travel", "tau2/retail"} <= {entry["name"] for entry in (await green_agent("list", "--json")).json}
    assert "travel" in (await green_agent("list")).stdout
