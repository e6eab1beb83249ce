"""`bfcl`: the Berkeley Function-Calling Leaderboard's single-turn and multi-turn categories."""

from benchmarks.bfcl.multi_turn import MultiTurn
from benchmarks.bfcl.single_turn import SingleTurn
from green_agent import Section, Suite

_LIVE_TASKS = {"live_simple": 258, "live_multiple": 1053, "live_parallel": 16, "live_parallel_multiple": 24}
_SHARES = {
    "non_live": dict.fromkeys(("simple_python", "simple_java", "simple_javascript"), 1 / 12)
    | dict.fromkeys(("multiple", "parallel", "parallel_multiple"), 1 / 4),
    "live": {category: tasks / sum(_LIVE_TASKS.values()) for category, tasks in _LIVE_TASKS.items()},
    "irrelevance": {"irrelevance": 1 / 2, "live_irrelevance": 1 / 2},
    "relevance": {"live_relevance": 1.0},
    "multi_turn": {f"multi_turn_{kind}": 1 / 4 for kind in ("base", "miss_func", "miss_param", "long_context")},
}

bfcl = Suite(
    "bfcl",
    "BFCL's 17 single-turn and multi-turn categories, with its sections. Not its overall score.",
    [
        (MultiTurn if section == "multi_turn" else SingleTurn)(Section(name=section, part=category, share=share))
        for section, shares in _SHARES.items()
        for category, share in shares.items()
    ],
    shared_ids=True,
)
