"""τ²-bench (Sierra Research): customer service with a model-played user, scored as upstream scores it."""

from benchmarks.tau.domains.retail import RETAIL
from benchmarks.tau.tau2 import Tau2

tau2_retail = Tau2(RETAIL)
