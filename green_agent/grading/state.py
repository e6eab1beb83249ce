"""Comparing the changes that a trial made with the wanted ones."""

from dataclasses import dataclass

from green_agent.core.changes import Changes, Path, spelling
from green_agent.core.grade import Cause, Check, Rule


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
        differences = self.differences()
        evidence = "\n".join(
            f"{'.'.join(path)}: wanted {_shown(self.wanted, path)}, got {_shown(self.actual, path)}"
            for path in differences
        )
        return Check(
            name=name,
            passed=not differences,
            evidence=evidence or f"{len(self.wanted)} wanted changes, and no other",
            cause=next(iter(differences.values()), "wrong_value"),
            rules=rules,
        )

    def credit(self) -> float:
        """The share of right changes among all that were wanted or made."""
        fields = len(self.wanted.keys() | self.actual.keys())
        return 1 - len(self.differences()) / fields if fields else 0.0


def _shown(changes: Changes, path: Path) -> str:
    return spelling(changes[path]) if path in changes else "no change"
