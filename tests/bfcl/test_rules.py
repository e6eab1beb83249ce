import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.bfcl import bfcl
from benchmarks.bfcl.literals import read_literal, write_literal
from benchmarks.bfcl.matching import loosely_equal, strictly_equal
from benchmarks.bfcl.single_turn import problem_of
from green_agent import Settings, assess, audit, export
from tests.support.over_mcp import over_mcp
from tests.support.scripted import act, as_reply, tool_calls

BROKEN = {"live_simple_106-63-0", "live_simple_112-68-0", "live_multiple_862-181-3", "live_multiple_964-207-0"}
BROKEN |= {"simple_java_36", "simple_java_64", "simple_java_65"}


def task_named(task_id):
    return next(task.inner for task in bfcl.tasks(Settings()) if task.id == task_id)


def test_exactly_the_keys_that_reject_themselves_are_left_out():
    questions = [task for task in bfcl.tasks(Settings()) if "multi_turn" not in task.id]
    assert (len(questions), {task.id for task in questions if problem_of(task.inner).defect}) == (3641, BROKEN)


@pytest.mark.parametrize(
    ("sent", "wanted", "same"),
    [
        ("15", "1.5", False),
        ("5", "-5", False),
        ("12", "1/2", False),
        ("5", ".5", False),
        ("April 1,2024", "april 1, 2024", True),
        ("1000", "1,000", True),
        ("[100,200]", "[100, 200]", True),
        ("x^2 -3", "x**2-3", True),
        ("2023/01/05", "2023-01-05", True),
    ],
)
def test_strict_text_minds_punctuation_only_in_numbers(sent, wanted, same):
    assert (loosely_equal(sent, wanted), strictly_equal(sent, wanted)) == (True, same)


WORDS = st.text("abcXYZ_", min_size=1, max_size=5)
LITERALS = st.one_of(
    st.tuples(st.just(("Java", "ArrayList", "long")), st.lists(st.integers(), max_size=5)),
    st.tuples(st.just(("Java", "ArrayList", "String")), st.lists(WORDS, max_size=5)),
    st.tuples(
        st.just(("Java", "HashMap", None)), st.dictionaries(WORDS, WORDS | st.integers() | st.booleans(), max_size=5)
    ),
    st.tuples(st.just(("JavaScript", "array", "String")), st.lists(WORDS, max_size=5)),
    st.tuples(st.just(("JavaScript", "dict", None)), st.dictionaries(WORDS, WORDS | st.integers(), max_size=5)),
)


@given(LITERALS)
def test_a_literal_reads_back_as_it_was_written(case):
    (language, *kinds), value = case
    assert read_literal(language, write_literal(language, value, *kinds), *kinds) == value


async def test_parallel_calls_in_any_order_and_delivery_with_call_level_figures(agent):
    calls = problem_of(task_named("parallel_178")).solution[::-1]

    def script(heard):
        return as_reply(calls) if len(heard) == 1 else "There."

    for delivery, participant in {"text": await agent(script), "mcp": await agent(over_mcp(script))}.items():
        row = await assess("bfcl/parallel", participant.url, task_ids="parallel_178", tool_delivery=delivery)
        assert (row["pass_rate"], row["strict_pass_rate"], row["metrics"]["calls"]["right_arguments_rate"]) == (
            0,
            100,
            100,
        )


async def test_each_kind_of_slip_is_counted(agent):
    (right,) = problem_of(task_named("simple_python_0")).solution
    wrong = {"name": right.name, "arguments": {**right.arguments, "base": "ten"}}
    reply = json.dumps(
        [wrong, wrong, {"name": "guess", "arguments": {}}, {**wrong, "arguments": {"base": 1, "height": 1}}]
    )
    row = await assess("bfcl/simple_python", (await agent(lambda heard: reply)).url, num_tasks=1)
    counts = {"expected": 1, "right_function": 1, "right_arguments": 0, "made": 4, "invented_functions": 1}
    assert row["metrics"]["calls"].items() >= (counts | {"invalid_arguments": 2, "repeated": 1, "needless": 1}).items()


@pytest.mark.parametrize("reply", ['{"name": "f", "parameters": {"x": 1}}', json.dumps([{"name": "f"}] * 257)], ids=len)
async def test_an_odd_call_is_no_abstention(agent, reply):
    assert (await assess("bfcl/irrelevance", (await agent(lambda heard: reply)).url, num_tasks=1))["score"] == 0


async def test_the_llm_agent_maps_dotted_names_for_its_provider(model):
    endpoint = await model(lambda request: tool_calls(("math_factorial", {"number": 5})))
    assert (await assess("bfcl/simple_python", "llm:openai/gpt-4.1", task_ids="simple_python_1"))["score"] == 1
    assert endpoint.requests[0]["tools"][0]["function"]["name"] == "math_factorial"


async def test_sections_weigh_their_parts_as_upstream_does():
    ids = ["irrelevance_0", "irrelevance_1", "live_irrelevance_0-0-0", "live_relevance_0-0-0", "simple_python_0"]
    row = await assess("bfcl", "idle", task_ids=ids)
    assert {one["name"]: one["pass_rate"] for one in row["metrics"]["sections"]} == {"irrelevance": 100, "relevance": 0}
    assert row["pass_rate"] == row["floor"] == 60


async def test_a_runaway_call_is_stopped_the_state_lives_on_and_only_documented_functions_run(agent):
    moves = [act("touch", file_name="kept"), act("power", base=9, exponent=10**9), act("_load_scenario", scenario={})]
    moves += [act("ls"), act("add", a="__import__('os')", b=1)]
    participant = await agent(lambda heard: moves[len(heard) - 1] if len(heard) <= len(moves) else "Done.")
    row = await assess("bfcl/multi_turn_base", participant.url, task_ids="multi_turn_base_15", num_trials=2)
    first, second = [
        [c["result"] for s in t["trial"]["steps"] for c in s["calls"]] async for t in export(row["run_id"])
    ]
    assert first == second
    assert ("was stopped" in first[1], "not defined" in first[2], "kept" in first[3], "error" in first[4]) == (
        True,
    ) * 4


@pytest.mark.slow
async def test_the_audit_shows_acting_early_under_the_published_rule_alone():
    findings = await audit("bfcl/multi_turn_miss_param", num_tasks=20)
    early = findings.probes["act a turn early"]
    assert (len(early.published), early.strict, findings.shortfalls) == (20, [], [])
