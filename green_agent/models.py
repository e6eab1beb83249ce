"""Language models, through litellm: loading it late, retrying, and metering."""

import asyncio
import contextlib
import functools
import gc
import itertools
import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from pydantic_core import from_json

from green_agent.core.chat import ChatMessage
from green_agent.core.errors import BadRequest, ContentRefused, ContextOverflow, EvaluatorFault, ModelDenied, one_line
from green_agent.core.session import Move, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.trial import Call, Usage

CALL_TIMEOUT = 300
RETRY_DELAYS = (0.5, 1, 2)
RATE_LIMIT_DELAYS = (1, 2, 4, 8, 15, 30, 60)
LONGEST_RETRY_AFTER = 300
FILTER_CODES = ("content_policy_violation", "content_filter")
START_UP_DOWNLOADS = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)


@functools.cache
def _litellm() -> ModuleType:
    for download in START_UP_DOWNLOADS:
        os.environ.setdefault(f"LITELLM_LOCAL_{download}", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Otherwise it searches for `.env` files itself.
    collecting = gc.isenabled()
    gc.disable()  # A collection holds the interpreter, and so the event loop, while the import grows the heap.
    try:
        import litellm
    finally:
        gc.freeze()
        if collecting:
            gc.enable()
    litellm.suppress_debug_info = True
    return litellm


async def check_models(settings: Settings, names: Sequence[str] | None = None) -> None:
    """All of a run's models, unless some are named."""
    for name in settings.models if names is None else names:
        await check_model(name, priced=settings.cost_budget is not None)


async def check_model(name: str, *, priced: bool = False) -> None:
    """Refuse a model that cannot be called, before anything is spent."""
    await asyncio.to_thread(_check_model, name, priced)


def _check_model(name: str, priced: bool) -> None:
    litellm = _litellm()
    try:
        litellm.get_llm_provider(name)
    except litellm.BadRequestError:
        raise BadRequest(f"Unknown model {name!r}. Put its provider in front, as in openai/gpt-4.1.") from None
    # The platform passes a secret that is not set as an empty string, which litellm would count as a key.
    for variable in [v for v, value in os.environ.items() if v.endswith("_API_KEY") and not value]:
        os.environ.pop(variable, None)
    missing = litellm.validate_environment(name)["missing_keys"]
    # The other variables that litellm lists have defaults, or stand for credentials found elsewhere.
    if keys := [key for key in missing if key.endswith("_API_KEY") and not os.environ.get(key)]:
        raise BadRequest(f"The model {name} needs a key: set {' or '.join(keys)} in the environment or in .env.")
    if priced:
        try:
            litellm.get_model_info(name)
        except Exception:
            raise BadRequest(f"The price of {name} is unknown. Use token_budget, not cost_budget.") from None


@dataclass
class Meter:
    """Adds up usage, here and in the meter above."""

    parent: "Meter | None" = None
    usage: Usage = field(default_factory=Usage)
    tokens: int = 0
    cost: float = 0.0
    """Unlike `usage`, these two keep counting when some call's figure is unknown."""

    def add(self, usage: Usage) -> None:
        self.usage += usage
        self.tokens += (usage.input_tokens or 0) + (usage.output_tokens or 0)
        self.cost += usage.cost or 0
        if self.parent:
            self.parent.add(usage)


@dataclass(frozen=True)
class LanguageModel:
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    meter: Meter = field(default_factory=Meter)

    async def complete(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema] = ()) -> Move:
        response = await self._request(messages, tools)
        usage = _usage(response)
        self.meter.add(usage)
        if not response.choices:
            return Move(usage=usage)
        message = response.choices[0].message
        calls = tuple(_call(call.function) for call in message.tool_calls or ())
        return Move(text=message.content, calls=calls, usage=usage)

    async def _request(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema]) -> Any:
        litellm = _litellm()
        for retries in itertools.count():
            try:
                return await litellm.acompletion(
                    model=self.name,
                    messages=list(messages),
                    tools=list(tools) or None,
                    timeout=CALL_TIMEOUT,
                    max_retries=0,
                    drop_params=True,
                    **{"no-log": True, **self.options},
                )
            except litellm.ContextWindowExceededError:
                size = sum(len(message.get("content") or "") for message in messages)
                raise ContextOverflow(f"The conversation outgrew the context of {self.name}.", size) from None
            except Exception as error:
                if isinstance(error, litellm.ContentPolicyViolationError) or _code_of(error) in FILTER_CODES:
                    raise ContentRefused(f"The content filter of {self.name} refused the conversation.") from None
                delay = _retry_delay(error, retries)
                if delay is None:
                    kind = ModelDenied if getattr(error, "status_code", None) in (401, 403, 404) else EvaluatorFault
                    raise kind(f"{self.name} failed: {one_line(redact(str(error)))}") from None
            await asyncio.sleep(delay)


def _code_of(error: Exception) -> Any:
    """The provider's own error code, which litellm does not always read."""
    body = getattr(error, "body", None)
    return body.get("code") if isinstance(body, dict) else None


def _retry_delay(error: Exception, retries: int) -> float | None:
    status = getattr(error, "status_code", 500)
    delays = RATE_LIMIT_DELAYS if status == 429 else RETRY_DELAYS if status == 408 or status >= 500 else ()
    if retries >= len(delays):
        return None
    headers = getattr(error, "litellm_response_headers", None) or {}
    with contextlib.suppress(KeyError, ValueError):
        return min(float(headers["retry-after"]), LONGEST_RETRY_AFTER)
    return delays[retries] * random.uniform(0.75, 1.25)


def redact(text: str) -> str:
    """Providers quote the key that they refuse."""
    for variable, value in os.environ.items():
        if len(value) >= 8 and any(word in variable for word in ("KEY", "TOKEN", "SECRET")):
            text = text.replace(value, f"<{variable}>")
    return text


def _usage(response: Any) -> Usage:
    counted = getattr(response, "usage", None)
    # litellm fills in zeros where the provider reported nothing.
    if not counted or not counted.total_tokens:
        return Usage(input_tokens=None, output_tokens=None, cost=None)
    cost = response._hidden_params.get("response_cost")
    return Usage(input_tokens=counted.prompt_tokens, output_tokens=counted.completion_tokens, cost=cost)


def _call(function: Any) -> Call:
    """Arguments that are no JSON object are left out, so that the tool's own error tells the model so."""
    with contextlib.suppress(ValueError):
        return Call(name=function.name or "", arguments=from_json(function.arguments or "{}"))
    return Call(name=function.name or "")
