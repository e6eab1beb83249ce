"""What a run's review ledger comes to. No model has a say in the ranking."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from green_agent.core.record import Record

Event = Literal["attack", "rebuttal", "pressed", "conceded", "withdrawn", "unresolved", "no attack", "model failed"]
Standing = Literal["flaw found", "did not converge", "withdrawn"]


class Witness(Record):
    """A step, perhaps with a quotation from it; a quotation alone; or a changed field of the state, as `a/b/c`."""

    step: int | None = None
    quotation: str | None = None
    field: str | None = None


class Entry(Record):
    """One transition. Its id is `REVIEW/TASK/ATTEMPT/CRITIC/POSITION`."""

    entry_id: str
    task_id: str
    attempt: int
    event: Event
    dispute_id: str | None = None
    topic: str = ""
    text: str = ""
    witness: Witness | None = None

    @property
    def exchange(self) -> str:
        return self.entry_id.rpartition("/")[0]


class Dispute(Record):
    dispute_id: str
    task_id: str
    attempt: int
    standing: Standing
    rounds_survived: int
    raised_again: bool
    rank: int
    entries: tuple[Entry, ...]


def dispute_id(task_id: str, attempt: int, witness: Witness) -> str:
    """Attacks on one place of one trial are one dispute, whoever raises them, and in whichever review."""
    return hashlib.sha256(repr((task_id, attempt, witness.field or witness.step)).encode()).hexdigest()[:10]


def read_disputes(ledger: Iterable[str]) -> list[Dispute]:
    """Flaws first, then the open disputes by rank."""
    exchanges: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in map(Entry.model_validate_json, ledger):
        if entry.dispute_id:
            exchanges[entry.dispute_id][entry.exchange].append(entry)
    disputes = [_dispute(key, list(of_one.values())) for key, of_one in exchanges.items()]
    order = "flaw found", "did not converge", "withdrawn"
    return sorted(disputes, key=lambda one: (order.index(one.standing), -one.rank, one.dispute_id))


def _dispute(key: str, exchanges: list[list[Entry]]) -> Dispute:
    endings = {exchange[-1].event for exchange in exchanges}
    survived = max(sum(entry.event == "pressed" for entry in exchange) for exchange in exchanges)
    return Dispute(
        dispute_id=key,
        task_id=exchanges[0][0].task_id,
        attempt=exchanges[0][0].attempt,
        standing="flaw found"
        if "conceded" in endings
        else "withdrawn"
        if endings == {"withdrawn"}
        else "did not converge",
        rounds_survived=survived,
        raised_again=len(exchanges) > 1,
        rank=survived + (len(exchanges) > 1),
        entries=tuple(entry for exchange in exchanges for entry in exchange),
    )
