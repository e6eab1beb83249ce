import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tau.domains.calculator import calculate
from benchmarks.tau.domains.rules import Refusal

TOKENS = ["0", "1", "7", "12", "2.5", ".5", "007", "+", "-", "*", "/", "//", "(", ")", " ", " **2 ", " **-1 "]


def outcome(function):
    try:
        return function()
    except Exception:
        return "error"


@given(st.lists(st.sampled_from(TOKENS), max_size=7).map("".join).filter(lambda text: text.count("**") < 3))
def test_it_agrees_with_python(expression):
    with warnings.catch_warnings(action="ignore"):
        expected = outcome(lambda: str(round(float(eval(expression)), 2)))
    assert outcome(lambda: calculate(None, expression)) == expected


@pytest.mark.parametrize("expression", ["9**9**9", "(9**4000)**4000", "*".join(["9**4000"] * 500), "1+" * 10**5 + "1"])
def test_it_refuses_what_would_take_long(expression):
    with pytest.raises(Refusal, match="too l"):
        calculate(None, expression)
