import pytest

from green_agent import BadRequest
from green_agent.core.settings import read_settings


@pytest.mark.parametrize(
    ("config", "benchmark"),
    [
        ({}, "travel"),
        ({"domain": "retail"}, "tau2/retail"),
        ({"domain": "retail", "benchmark": "tau2/retail"}, "tau2/retail"),
        ({"domain": "airline", "benchmark": "tau"}, "tau/airline"),
        ({"domain": "travel", "benchmark": "travel"}, "travel"),
        ({"domain": None, "num_tasks": None}, "travel"),
    ],
)
def test_a_domain_names_a_benchmark(config, benchmark):
    assert read_settings(config)[0].benchmark == benchmark


@pytest.mark.parametrize("ids", [[0, "1"], [0.0, 1.0], "0,1", " 0, 1,", '["0", "1"]'])
def test_task_ids_may_be_numbers_or_strings(ids):
    assert read_settings({"task_ids": ids})[0].task_ids == ("0", "1")


@pytest.mark.parametrize("key", ["agent_llm", "max_turns", "timeout", "topic", "judge_llm_args"])
def test_an_unknown_key_is_a_warning(key):
    assert read_settings({key: 1})[1] == [f"Ignored the unknown setting '{key}'."]


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ({"num_task": 1}, "Did you mean 'num_tasks'"),
        ({"numTrials": 1}, "Did you mean 'num_trials'"),
        ({"max-steps": 1}, "Did you mean 'max_steps'"),
        ({"sed": 1}, "Did you mean 'seed'"),
        ({"num_tasks": 0}, "num_tasks"),
        ({"num_tasks": True}, "num_tasks cannot be true"),
        ({"task_ids": []}, "task_ids"),
        ({"turn_timeout": "nan"}, "turn_timeout"),
        ({"shard_index": 2, "num_shards": 2}, "shard_index must be below"),
        ({"domain": "airline", "benchmark": "tau2/retail"}, "not that of"),
        ({"user_llm_args": {"api_base": "http://127.0.0.1:1"}}, "api_base cannot be set"),
        ({"user_llm_args": '{"extra_headers": {}}'}, "extra_headers cannot be set"),
        ({"user_llm": "huggingface/http://127.0.0.1:1"}, "litellm model name"),
    ],
)
def test_bad_settings_are_refused_by_name(config, complaint):
    with pytest.raises(BadRequest, match=complaint):
        read_settings(config)
