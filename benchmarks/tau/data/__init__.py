"""Upstream's data (MIT, Sierra Research) at pinned commits. None of it is part of this package."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from benchmarks.tau.data.export_tau import export_tau
from benchmarks.tau.data.export_tau2 import export_tau2
from green_agent import DataSet, read_pins


def _data_set(name: str, commit: str, export: Callable[[Path], None]) -> DataSet:
    kept, sources = (read_pins((files(__name__) / f"{name}-{kind}.pins").read_text()) for kind in ("files", "sources"))
    return DataSet(name, f"sierra-research/{name}-bench", commit, kept, sources, export)


TAU = _data_set("tau", "59a200c6d575d595120f1cb70fea53cef0632f6b", export_tau)
TAU2 = _data_set("tau2", "a2c024725189473d2d7cea3a5cfdbcc67478e41f", export_tau2)
