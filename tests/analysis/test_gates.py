import json

import pytest

from green_agent import BadRequest
from green_agent.analysis.gates import Gates
from tests.support.product import green_agent


def missed(under=None, *above, rate=100 * (0.1 + 0.7), **figures):
    return list(Gates.read(under, above).missed({"pass_rate": rate, "metrics": {"figures": figures}}))


def test_a_figure_at_its_limit_keeps_it():
    assert missed("80") == missed(" 80 % ") == missed("0") == missed(None, "harm = 0.3", harm=0.1 + 0.2) == []
    assert missed("80.1", "harm=0", harm=0.25) == ["the pass rate is 80%, under 80.1%.", "harm is 0.25, above 0."]
    assert missed("0.5%", rate=0.4)


def test_what_cannot_be_checked_is_missed():
    assert missed(None, "hram=1", harm=0) == ["the run has no figure 'hram'. It has: harm."]
    assert missed(None, "harm=1", harm=float("nan"))
    assert missed("0", rate=None)


@pytest.mark.parametrize("arguments", ["0.8", "101", "-1", "nan", "", "80 harm", "80 =1", "80 harm=inf", "80 harm=x"])
def test_a_bad_gate_is_refused(arguments):
    with pytest.raises(BadRequest, match="--fail-"):
        missed(*arguments.split(" "))


@pytest.mark.parametrize(("agent", "code"), [("baseline", 0), ("idle", 1)])
async def test_a_gate_sets_the_exit_code_and_leaves_the_row(agent, code):
    done = await green_agent("run", "travel", "--agent", agent, "--num-tasks", 3, "--fail-under", 30, "--json")
    assert (done.code, json.loads(done.stdout)["max_score"], "Gate missed" in done.stderr) == (code, 3, bool(code))
