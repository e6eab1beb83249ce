"""From settings to the exact tasks that a run will play."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.errors import BadRequest, one_line
from green_agent.core.run import Entrant, Run
from green_agent.core.settings import MAX_TRIALS, NO_JUDGE, Settings, read_settings
from green_agent.engine.catalogue import open_benchmark
from green_agent.environment import Environment

SEED_SECRET = "GREEN_AGENT_SEED_SECRET"
STANDARD_KEYS = (
    "split",
    "max_steps",
    "turn_timeout",
    "user_llm",
    "user_llm_args",
    "judge_llm",
    "judge_panel",
    "judge_repeats",
)


@dataclass(frozen=True)
class Plan:
    benchmark: Benchmark[Any]
    settings: Settings
    tasks: Sequence[Task]
    version: str
    standard: bool
    seed_secret_fingerprint: str | None
    warnings: tuple[str, ...]

    def new_run(self, entrants: Mapping[str, Entrant], agents: Mapping[str, str], warnings: Sequence[str]) -> Run:
        started = datetime.now(UTC)
        return Run(
            run_id=f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            started=started,
            settings=self.settings,
            benchmark_version=self.version,
            benchmark_source=self.benchmark.source,
            participants=dict(entrants),
            agents=dict(agents),
            planned_trials=len(self.tasks) * self.settings.num_trials,
            standard_settings=self.standard,
            generated=self.benchmark.generated,
            seed_secret_fingerprint=self.seed_secret_fingerprint,
            warnings=(*warnings, *self.warnings),
        )


def with_defaults(benchmark: Benchmark[Any], settings: Settings) -> Settings:
    defaults = {"split": benchmark.splits[0], **benchmark.defaults}
    if "judge_llm" in defaults and settings.user_llm:
        defaults["judge_llm"] = settings.user_llm
    filled = {key: value for key, value in defaults.items() if getattr(settings, key) is None}
    if "judge_llm" not in defaults:
        filled |= {"judge_llm": None, "judge_panel": None, "judge_repeats": 1}
    elif (settings.judge_llm or "").lower() == NO_JUDGE:
        filled["judge_llm"] = NO_JUDGE
    settings = settings.model_copy(update=filled)
    if settings.split not in benchmark.splits:
        splits = ", ".join(benchmark.splits)
        raise BadRequest(f"{benchmark.name} has no split {one_line(settings.split)!r}. It has: {splits}.")
    return settings


def make_plan(benchmark: Benchmark[Any], requested: Settings) -> Plan:
    """This may load or download data, so call it in a thread."""
    settings = with_defaults(benchmark, requested)
    standard = with_defaults(benchmark, Settings(benchmark=benchmark.name))
    secret = Environment().seed_secret if benchmark.generated else None
    key = secret.get_secret_value().encode() if secret else None

    chosen = _choose(benchmark.tasks(_salted(settings, key)), settings)
    shard = chosen[settings.shard_index :: settings.num_shards]
    if len(shard) * settings.num_trials > MAX_TRIALS:
        raise BadRequest(f"A run is limited to {MAX_TRIALS:,} trials.")

    altered = [path for data in benchmark.data for path in data.altered()]
    return Plan(
        benchmark=benchmark,
        settings=settings,
        tasks=shard,
        version=benchmark.version + ("+altered-data" if altered else ""),
        standard=not altered
        and all(getattr(settings, name) == getattr(standard, name) for name in STANDARD_KEYS)
        and (settings.seed == standard.seed or not benchmark.generated)
        and {task.id for task in chosen} == {task.id for task in benchmark.tasks(standard)},
        seed_secret_fingerprint=_fingerprint(key) if key else None,
        warnings=tuple(f"The data file {path} differs from the pinned one." for path in altered),
    )


def with_changes(run: Run, changes: Mapping[str, Any], changeable: Sequence[str]) -> Run:
    """A change to None is none."""
    given = {name: value for name, value in changes.items() if value is not None}
    if fixed := [name for name in given if name not in changeable]:
        raise BadRequest(f"{one_line(fixed[0])} cannot be changed here. These can: {', '.join(changeable)}.")
    settings, _ = read_settings({**run.settings.model_dump(), **given})
    return run.model_copy(update={"settings": settings})


def stored_plan(run: Run, benchmark: Benchmark[Any] | None = None, *, any_version: bool = False) -> Plan:
    """A stored run's benchmark and tasks, or `BadRequest` if they are not to be had here. Call it in a thread."""
    plan = make_plan(benchmark or open_benchmark(run.benchmark_source or run.settings.benchmark), run.settings)
    if plan.version != run.benchmark_version and not any_version:
        raise BadRequest(
            f"Run {run.run_id} has version {run.benchmark_version} of {run.settings.benchmark}, "
            f"but version {plan.version} is here."
        )
    if plan.seed_secret_fingerprint != run.seed_secret_fingerprint:
        needed = "the same" if run.seed_secret_fingerprint else "no"
        raise BadRequest(f"The tasks of run {run.run_id} can be generated again only with {needed} {SEED_SECRET}.")
    return plan


def _choose(tasks: Sequence[Task], settings: Settings) -> Sequence[Task]:
    if settings.task_ids:
        wanted = set(settings.task_ids)
        if unknown := wanted - {task.id for task in tasks}:
            raise BadRequest(
                f"Unknown task id {one_line(', '.join(sorted(unknown)), 200)} in {settings.benchmark}, split "
                f"{settings.split}. Its ids run from {tasks[0].id} to {tasks[-1].id}."
            )
        tasks = [task for task in tasks if task.id in wanted]
    return tasks[: settings.num_tasks][: settings.num_instances]


def _salted(settings: Settings, secret: bytes | None) -> Settings:
    if not secret:
        return settings
    digest = hmac.digest(secret, str(settings.seed).encode(), "sha256")
    return settings.model_copy(update={"seed": int.from_bytes(digest[:16])})


def _fingerprint(secret: bytes) -> str:
    """Slow on purpose: it is published, and a quick hash would let a short secret be guessed."""
    return hashlib.scrypt(secret, salt=b"green-agent seed secret", n=2**14, r=8, p=1, dklen=8).hex()
