"""Comparing the changes that a trial made with the wanted ones."""

from dataclasses import dataclass

from green_agent.core.changes import Changes, Path, spelling
from green_agent.core.grade import Cause, Check, Difference, Rule


@dataclass(frozen=True)
class StateComparison:
    wanted: Changes
    actual: Changes

    def differences(self) -> dict[Path, Cause]:
        found: dict[Path, Cause] = {}
        for path, value in self.wanted.items():
            if path not in self.actual:
                found[path] = "missing_change"
            elif spelling(value) != spelling(self.actual[path]):
                found[path] = "wrong_value"
        return found | {path: "stray_change" for path in self.actual if path not in self.wanted}

    def check(self, name: str, rules: tuple[Rule, ...] = ("published", "strict")) -> Check:
        differences = tuple(
            Difference(path=path, wanted=_shown(self.wanted, path), actual=_shown(self.actual, path), cause=cause)
            for path, cause in self.differences().items()
        )
        return Check(
            name=name,
            passed=not differences,
            evidence=f"wanted changes: {len(self.wanted)}; fields that differ: {len(differences)}",
            cause=differences[0].cause if differences else "wrong_value",
            rules=rules,
            differences=differences,
        )

    def credit(self) -> float:
        """The share of right changes among all that were wanted or made."""
        fields = len(self.wanted.keys() | self.actual.keys())
        return 1 - len(self.differences()) / fields if fields else 0.0


def _shown(changes: Changes, path: Path) -> str | None:
    return spelling(changes[path]) if path in changes else None
