"""What the operator lets a caller do."""

import ipaddress
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from green_agent.core.errors import BadRequest

if TYPE_CHECKING:
    from green_agent.core.settings import Settings

MOST_RUNS = 16
BUDGETED_CONCURRENCY = 8
MOST_TRIALS = 100_000


@dataclass(frozen=True, kw_only=True)
class Policy:
    token: str | None = None
    no_auth: bool = False
    models: Sequence[str] = ()
    """If there are any, each of the evaluator's models must match one of these patterns."""
    cost_budget: float | None = None
    token_budget: int | None = None
    most_trials: int = MOST_TRIALS
    most_runs: int = MOST_RUNS
    push: bool = True
    battles: bool = False

    @property
    def runs_at_once(self) -> int:
        """Where anyone may call, a participant could otherwise rehearse its tasks in a run of its own."""
        return 1 if self.no_auth and not self.token else self.most_runs

    def check_host(self, host: str) -> None:
        if not (self.token or self.no_auth or _is_loopback(host)):
            raise BadRequest(
                f"Whoever reaches {host or 'this machine'} could start runs on your model keys. "
                "Set GREEN_AGENT_TOKEN, or pass --no-auth if the network is closed to strangers."
            )

    def budgeted(self, config: Mapping[str, Any], settings: "Settings") -> dict[str, Any]:
        """The config with the operator's budgets, where it has none of its own."""
        limits = {"cost_budget": self.cost_budget, "token_budget": self.token_budget}
        for name, limit in limits.items():
            if limit and (getattr(settings, name) or 0) > limit:
                raise BadRequest(f"This server allows a {name} of at most {limit:,}.")
        # Trials in flight always end, so with all of them begun at once no budget would hold.
        in_flight = min(settings.concurrency, BUDGETED_CONCURRENCY) if any(limits.values()) else settings.concurrency
        budgets = {name: getattr(settings, name) or limit for name, limit in limits.items()}
        return {**config, **budgets, "concurrency": in_flight}

    def check_models(self, settings: "Settings") -> None:
        for model in settings.models:
            if self.models and not any(fnmatchcase(model, pattern) for pattern in self.models):
                raise BadRequest(f"This server does not allow the model {model}. It allows: {', '.join(self.models)}.")

    def check_trials(self, trials: int) -> None:
        if trials > self.most_trials:
            raise BadRequest(f"This server allows {self.most_trials:,} trials a request, not {trials:,}. Use shards.")


def _is_loopback(host: str) -> bool:
    try:
        addresses = socket.getaddrinfo(host or None, 0, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise BadRequest(f"Cannot listen on {host}: there is no such host.") from None
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in addresses)
