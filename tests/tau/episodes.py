"""Reference episodes, recorded from upstream's own code."""

import gzip
import itertools
import json

from green_agent import Call, Move
from tests.support.outside import outside


def read_episodes(name):
    with gzip.open(outside("GREEN_AGENT_REFERENCE", "tau", f"{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def moves(episode, actor):
    played = [step for step in episode["steps"] if step["actor"] == actor and not step.get("preset")]
    for _, group in itertools.groupby(played, key=lambda step: step["turn"]):
        steps = list(group)
        calls = tuple(Call(name=step["tool"], arguments=step["arguments"]) for step in steps if "tool" in step)
        yield Move(text=next((step["text"] for step in steps if "text" in step), None), calls=calls)


def mismatches(episode, trial):
    expected = [step for step in episode["steps"] if "tool" in step]
    calls = list(trial.calls())
    if len(calls) != len(expected):
        yield f"{len(calls)} calls, not {len(expected)}"
    for step, call in zip(expected, calls, strict=False):
        same_words = step.get("python_error") or call.result == step["observation"]
        if call.error != step["error"] or not same_words:
            yield f"{call.name}({call.arguments}) gave {call.result!r}, not {step['observation']!r}"
    if trial.ending != episode["termination"]:
        yield f"ended as {trial.ending}, not {episode['termination']}"
