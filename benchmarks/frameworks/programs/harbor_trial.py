"""One Harbor trial, whose agent only passes commands on."""

import asyncio
import itertools
import shlex
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.environments.factory import EnvironmentFactory
from harbor.models.job.config import DatasetConfig
from harbor.models.task.task import Task
from harbor.models.trial.config import AgentConfig, EnvironmentConfig, TaskConfig, TrialConfig
from harbor.trial.trial import Trial

KEPT_BYTES = 8000
TIMED_OUT = 124
LONGEST_ARGUMENT = 120_000  # Linux takes 128 kB.
# Through a file, since a pipe would stay open for as long as anything that the command started.
BOUNDED = f"""out=$(mktemp) || exit
timeout -k 2 SECONDS bash -c COMMAND >"$out" 2>&1 </dev/null
code=$?
if [ "$(wc -c <"$out")" -le {2 * KEPT_BYTES} ]; then cat "$out"
else head -c {KEPT_BYTES} "$out"; printf '\\n[...]\\n'; tail -c {KEPT_BYTES} "$out"; fi
rm -f "$out"
exit $code"""


class Relay(BaseAgent):
    line: Any
    parts = itertools.count()

    @staticmethod
    def name() -> str:
        return "a2a-participant"

    def version(self) -> str:
        return "1"

    async def setup(self, environment: Any) -> None:
        pass

    async def run(self, instruction: str, environment: Any, context: Any) -> None:
        await self.line.send({"instruction": instruction, "part": (part := next(self.parts))})
        while True:
            request = await self.line.inbox.get()
            if request["part"] != part:  # It was sent after that part's time had run out.
                continue
            if "command" not in request:
                return
            await self.line.send({"output": await _run(environment, request["command"], request["seconds"])})


async def _run(environment: Any, command: str, seconds: int) -> str:
    script = BOUNDED.replace("SECONDS", str(seconds)).replace("COMMAND", shlex.quote(command))
    if len(script.encode()) > LONGEST_ARGUMENT:
        return "[not run: the command is too long. Split it up.]"
    try:
        done = await environment.exec(script, timeout_sec=seconds + 30)
    except TimeoutError:  # The command has stopped its own watchdog.
        return f"[stopped after {seconds} s]"
    output = ((done.stdout or "") + (done.stderr or ""))[: 3 * KEPT_BYTES]
    ending = f"stopped after {seconds} s" if done.return_code == TIMED_OUT else f"exit code {done.return_code}"
    return f"{output}\n[{ending}]".lstrip("\n")


def _environment(options: Any) -> Any:
    kind = options["arguments"].get("environment", "docker")
    if unknown := options["arguments"].keys() - {"environment"}:
        raise SystemExit(f"unknown option {min(unknown)!r}. There is: environment.")
    return (
        EnvironmentConfig(import_path="bubblewrap:Bubblewrap") if kind == "bubblewrap" else EnvironmentConfig(type=kind)
    )


def _tasks(target: str) -> dict[str, Any]:
    path, (name, _, release) = Path(target), target.partition("@")
    if (path / "task.toml").exists():
        configs = [TaskConfig(path=path)]
    else:
        remote = {"name": name, "ref" if "/" in name else "version": release or None}
        configs = asyncio.run(DatasetConfig(**({"path": path} if path.is_dir() else remote)).get_task_configs())
    return {config.get_task_id().get_name(): config for config in configs}


def describe(options: Any) -> Any:
    environment, target = _environment(options), options["target"]
    EnvironmentFactory.run_preflight(environment.type, environment.import_path)
    tasks = {
        name: Task(config.path).checksum if Path(target).is_dir() else config.model_dump_json()
        for name, config in _tasks(target).items()
    }
    return {"name": Path(target).name.partition("@")[0], "version": version("harbor"), "tasks": tasks}


def prepare(options: Any) -> Any:
    tasks, environment = _tasks(options["target"]), _environment(options)
    agent = AgentConfig(import_path=f"{__name__}:Relay")

    async def handle(line: Any) -> None:
        Relay.line, task = line, tasks[await line.inbox.get()]
        with tempfile.TemporaryDirectory() as folder:
            try:
                config = TrialConfig(task=task, trials_dir=Path(folder), agent=agent, environment=environment)
                verdict = _verdict(await (await Trial.create(config)).run(), Path(folder))
            except Exception as error:
                verdict = {"scores": {}, "error": f"{type(error).__name__}: {error}", "explanation": ""}
        await line.send(verdict)

    return handle


def _verdict(result: Any, folder: Path) -> Any:
    rewards = (result.verifier_result and result.verifier_result.rewards) or {}
    failure = result.exception_info
    blocked = failure and failure.exception_message.startswith("Failed to remove verifier reward files")
    logs = [log for log in sorted(folder.glob("**/verifier/test-stdout.txt")) if not log.is_symlink() and log.is_file()]
    output = "".join(log.read_text(errors="replace")[-KEPT_BYTES:] for log in logs)
    return {
        "scores": dict(sorted(rewards.items(), key=lambda reward: reward[0] != "reward")),
        "error": "RewardFileNotFoundError" if blocked else failure and failure.exception_type,
        "explanation": (f"{failure.exception_type}: {failure.exception_message}\n" if failure else "") + output,
    }
