"""Upstream's data (MIT, Sierra Research) at pinned commits. None of it is part of this package."""

from importlib.resources import files

from benchmarks.tau.data.export_tau2 import export_tau2
from green_agent import DataSet, read_pins

TAU2 = DataSet(
    name="tau2",
    repository="sierra-research/tau2-bench",
    commit="a2c024725189473d2d7cea3a5cfdbcc67478e41f",
    files=read_pins((files(__name__) / "tau2-files.pins").read_text()),
    sources=read_pins((files(__name__) / "tau2-sources.pins").read_text()),
    export=export_tau2,
)
