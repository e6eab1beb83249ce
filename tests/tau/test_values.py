import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tau.values import mentions, states

amounts = st.integers(3, 10**7)


@pytest.mark.parametrize(
    ("value", "speech"),
    [
        ("4", "You may bring 4 bags."),
        ("1628", "That comes to $1,628.00."),
        ("54.04", "I will refund **$54.04**, today."),
        ("10", "Of 12 options, 10 are in stock."),
        ("64GB", "It has 64 GB of storage."),
        ("polyester", "It is made of Polyester."),
    ],
)
def test_a_value_may_be_spelled_and_padded_in_the_usual_ways(value, speech):
    assert states(value, [speech], [value])


@pytest.mark.parametrize(
    ("value", "speech"),
    [
        ("4", ["Today is May 15, 2024."]),
        ("4", ["Your flight leaves on May 4."]),
        ("4", ["3. Pack\n4. Leave"]),
        ("10", ["It is $100."]),
        ("10", ["It is not 10."]),
        ("54.04", ["It is 154.04."]),
        ("4", ["It is 3 or 4."]),
        ("4", ["1 2 3 4 5 6"]),
        ("4", ["You get 3 bags.", "You get 4 bags.", "You get 5 bags."]),
        ("red", ["It is covered."]),
    ],
)
def test_what_only_upstream_takes_for_the_value(value, speech):
    assert mentions(value, speech)
    assert not states(value, speech, [value])


def test_several_required_values_may_stand_in_a_row():
    values = ["1", "2", "3", "4", "5"]
    assert all(states(value, ["They cost 1, 2, 3, 4 and 5."], values) for value in values)


@given(amounts, st.sampled_from(["{}", "${:,}", "{:.2f}", "**{:,.2f}**"]))
def test_every_spelling_of_an_amount_passes(amount, spelling):
    assert states(str(amount), [f"The total is {spelling.format(amount)}. Thanks!"], [str(amount)])


@given(amounts, amounts)
def test_no_other_amount_does_nor_a_choice_of_two(amount, other):
    for speech in f"The total is ${other:,}.", f"It is {amount} or {other}.", f"It is {other}{amount}.":
        assert amount == other or not states(str(amount), [speech], [str(amount)])


@given(st.text(), st.lists(st.text()))
def test_no_speech_breaks_the_check(value, speech):
    assert states(value, speech, [value]) in (True, False)
