"""One model for a request's `config`, a scenario's `[config]`, the options of `run` and `assess`."""

import difflib
import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from typing_extensions import TypedDict

from green_agent.core.errors import BadRequest, describe, one_line
from green_agent.core.record import Record

MAX_TRIALS = 1_000_000
NO_JUDGE = "none"


class Sampling(TypedDict, total=False):
    """All that a request may pass to a model. An endpoint, key or header could leak the operator's keys."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)  # type: ignore[misc]

    temperature: float
    top_p: float
    top_k: int
    max_tokens: int
    max_completion_tokens: int
    presence_penalty: float
    frequency_penalty: float
    seed: int
    reasoning_effort: str


def _model_name(name: str) -> str:
    # Some litellm providers take a URL in place of a model, and would send the key there.
    if not re.fullmatch(r"[\w.:@+-]+(/[\w.:@+-]+)*", name, re.ASCII) or ".." in name:
        raise ValueError("must be a litellm model name, such as openai/gpt-4.1")
    return name


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        value = [part for part in value.strip("[] ").split(",") if part.strip()]
    elif isinstance(value, int | float):
        value = [value]
    if not isinstance(value, list | tuple):
        return value
    # A2A data parts deliver every number as a float.
    return [str(int(i) if isinstance(i, float) and i.is_integer() else i).strip("\"' ") for i in value]


def _sampling(value: Any) -> Any:
    value = json.loads(value) if isinstance(value, str) else value
    if isinstance(value, Mapping) and (refused := value.keys() - Sampling.__annotations__.keys()):
        allowed = ", ".join(Sampling.__annotations__)
        raise ValueError(f"{one_line(', '.join(sorted(refused)))} cannot be set; the options are {allowed}")
    return value


ModelName = Annotated[str, Field(max_length=200), AfterValidator(_model_name)]
Count = Annotated[int, Field(ge=1, le=MAX_TRIALS)]


class Settings(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    benchmark: str = Field(default="travel", description="The benchmark's name.")
    split: str | None = Field(default=None, description="Which of the benchmark's task sets.")
    task_ids: Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_listed)] | None = Field(
        default=None, description="Only these tasks, separated by commas."
    )
    num_tasks: Count | None = Field(default=None, description="Only the first N tasks.")
    seed: int = Field(default=0, ge=-(2**63), lt=2**63, description="The seed of generated tasks.")
    num_trials: int = Field(default=1, ge=1, le=1000, description="Attempts at each task.")
    shard_index: int = Field(default=0, ge=0, description="Which shard to play, from 0.")
    num_shards: Count = Field(default=1, description="How many shards share the tasks.")
    num_instances: Count | None = Field(default=None, description="Tasks over all shards.")
    concurrency: int = Field(default=8, ge=1, le=10_000, description="Trials in flight.")
    max_steps: int | None = Field(default=None, ge=1, le=10_000, description="Steps in one trial.")
    turn_timeout: float = Field(default=300.0, gt=0, description="Seconds for one reply.")
    cost_budget: float | None = Field(default=None, gt=0, description="US dollars for the evaluator's model calls.")
    token_budget: int | None = Field(default=None, gt=0, description="Tokens for the evaluator's model calls.")
    user_llm: ModelName | None = Field(default=None, description="The model that plays the user.")
    user_llm_args: Annotated[Sampling, BeforeValidator(_sampling)] | None = Field(
        default=None, description="Its sampling options, as JSON."
    )
    judge_llm: ModelName | None = Field(default=None, description='The judge; "none" leaves judged checks out.')
    judge_panel: Annotated[tuple[ModelName, ...], Field(max_length=8), BeforeValidator(_listed)] | None = Field(
        default=None, description="More judges beside that one, separated by commas."
    )
    judge_repeats: int = Field(default=1, ge=1, le=9, description="How often each judge is asked.")
    tool_delivery: Literal["text", "tagged", "mcp"] = Field(
        default="text", description="How tools reach the participant: text, tagged or mcp."
    )

    @model_validator(mode="after")
    def _shard_exists(self) -> Self:
        if self.shard_index >= self.num_shards:
            raise ValueError(f"shard_index must be below num_shards ({self.num_shards})")
        return self

    @property
    def judged(self) -> bool:
        return self.judge_llm not in (None, NO_JUDGE)

    @property
    def judges(self) -> list[str]:
        return list(dict.fromkeys([str(self.judge_llm), *(self.judge_panel or ())])) if self.judged else []

    @property
    def models(self) -> list[str]:
        """Every model that the evaluator calls, once the benchmark's defaults are filled in."""
        return list(dict.fromkeys(filter(None, [self.user_llm, *self.judges])))


def read_settings(config: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings in a request, and a warning for each key that was ignored. A null is a key not set."""
    given = {key: value for key, value in config.items() if value is not None}
    _name_benchmark(given)
    warnings = []
    for key in [key for key in given if key not in Settings.model_fields]:
        if meant := _near_miss(key):
            raise BadRequest(f"Unknown setting {one_line(key)!r}. Did you mean {meant!r}?")
        warnings.append(f"Ignored the unknown setting {one_line(key, 80)!r}.")
        del given[key]
    if flags := [key for key, value in given.items() if isinstance(value, bool)]:
        raise BadRequest(f"Bad settings: {flags[0]} cannot be true or false.")
    try:
        return Settings.model_validate(given), warnings
    except ValidationError as error:
        raise BadRequest(f"Bad settings: {one_line(describe(error), 600)}") from None


def _name_benchmark(given: dict[str, Any]) -> None:
    """The official τ² agent's requests name a `domain`, where ours name a `benchmark`."""
    if "domain" not in given:
        return
    domain = str(given.pop("domain")).strip()
    benchmark = str(given.get("benchmark", "tau2"))
    if domain not in (benchmark, benchmark.rpartition("/")[2]):
        if "/" in benchmark:
            raise BadRequest(f"The domain {one_line(domain)!r} is not that of {one_line(benchmark)!r}.")
        given["benchmark"] = f"{benchmark}/{domain}"


def _near_miss(key: str) -> str | None:
    spelling = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", key[:100]).lower()
    cutoff = 0.75 if len(spelling) <= 5 else 0.82
    matches = difflib.get_close_matches(spelling, [*Settings.model_fields, "domain"], n=1, cutoff=cutoff)
    return matches[0] if matches else None
