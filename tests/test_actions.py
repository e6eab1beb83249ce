import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from green_agent import Call, Step
from green_agent.participants.actions import read_move

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
tricky = st.sampled_from(["```", "</json>", "<json>", '{"name": "x"}'])
values = st.recursive(scalars | tricky, lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=5)
WRAPPERS = [
    "{}",
    "```json\n{}\n```",
    "```\nsome code\n```\nSo:\n```\n{}\n```\nand ```more```",
    "I must answer in <json> tags. <json>{}</json>",
    'I could send {{"name": "draft", "arguments": {{}}}}, but: {} That is better.',
    '<think>{{"name": "draft", "arguments": </think>\n{}',
]


@given(
    st.dictionaries(st.text(), values, max_size=3), st.sampled_from(WRAPPERS), st.sampled_from(["arguments", "kwargs"])
)
def test_a_call_arrives_exactly_however_it_is_wrapped(arguments, wrapper, key):
    (call,) = read_move([wrapper.format(json.dumps({"name": "book", key: arguments}))]).calls
    assert (call.name, json.dumps(call.arguments)) == ("book", json.dumps(arguments))


@given(st.text() | values.map(json.dumps))
def test_any_reply_is_read_and_can_be_stored(text):
    move = read_move([text])
    step = Step(actor="agent", text=move.text, calls=move.calls, raw=move.raw)
    assert move.calls or move.text == text
    assert Step.model_validate_json(step.model_dump_json()) == step


@pytest.mark.parametrize(
    "text",
    [
        "Your order is on its way.",
        '{"name": "Ada Novak", "city": "Oslo"}',
        '{"name": "book", "arguments": {"seats": 2',
        '{"name": "book", "arguments": {"seats": NaN}}',
        '{"name": "book", "arguments": {"who": "\\ud800"}}',
        '{"name": "respond", "arguments": {"content": 5}}',
        '{"name": "book", "arguments": {"a": ' + "[" * 150 + "]" * 150 + "}}",
        'I found {"name": "Ada"} in the records.',
        '[{"name": "book", "arguments": {}}, {"name": "pay", "argu',
        "[]",
        "42",
    ],
)
def test_what_is_no_action_is_speech(text):
    move = read_move([text])
    assert (move.text, move.calls) == (text, ())


def test_a_list_is_one_message_with_speech_and_calls():
    actions = [
        {"name": "respond", "arguments": {"content": "Wait."}},
        {"name": "a"},
        {"name": "b", "arguments": '{"n": 1}'},
    ]
    move = read_move([json.dumps(actions)])
    assert (move.text, move.calls) == ("Wait.", (Call(name="a"), Call(name="b", arguments={"n": 1})))


def test_a_flood_of_calls_is_unusable():
    move = read_move([json.dumps([{"name": "a"}] * 257)])
    assert (move.text, move.calls) == (None, ())


def test_actions_that_follow_each_other_are_a_list_and_a_draft_is_not_among_them():
    draft, first, second = (f'<json>{{"name": "{name}", "kwargs": {{}}}}</json>' for name in "xab")
    assert [call.name for call in read_move([f"{draft} No, rather:\n{first}\n{second}"]).calls] == ["a", "b"]
