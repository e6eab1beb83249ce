"""Reference episodes, recorded from upstream's own code."""

import copy
import functools
import gzip
import hashlib
import itertools
import json

from green_agent import Call, Move, Settings
from green_agent.core.changes import spelling
from green_agent.engine.catalogue import find_benchmark
from tests.support.direct import Script, play
from tests.support.outside import outside

SETS = ["tau-airline", "tau-retail", "tau2-airline", "tau2-mock", "tau2-retail", "tau2-telecom"]


def read_episodes(name):
    outside("GREEN_AGENT_DATA", name.partition("-")[0])
    with gzip.open(outside("GREEN_AGENT_REFERENCE", "tau", f"{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def benchmark_name(episode):
    return f"{episode['suite']}/{episode['domain']}{'-solo' * (episode['mode'] == 'solo')}"


@functools.cache
def tasks_of(name, split):
    return {task.id: task for task in find_benchmark(name).tasks(Settings(split=split))}


async def replay(episode):
    benchmark = find_benchmark(benchmark_name(episode))
    task = tasks_of(benchmark.name, episode["split"])[episode["task_id"]]
    if drawn := episode.get("random_bill_ids"):
        text = json.dumps(episode)
        for number, bill_id in enumerate(drawn, len(benchmark.stage.key(task).world().bills)):
            text = text.replace(bill_id, f"B{number:08x}")
        episode.update(json.loads(text))
    agent, user = Script(moves(episode, "agent")), Script(moves(episode, "user"))
    return benchmark, task, await play(benchmark, task, agent, user, max_steps=episode["limits"]["max_steps"])


def state_mismatches(episode, world, stock):
    """Upstream's changes, applied to the stock database, must give our records."""
    final, changes = world.snapshot(), episode["final_state"]["db_changes"]
    expected = {path[:2]: None for path in world.changes() if path[0] != "notifications"}
    if episode["domain"] == "telecom":  # Upstream keeps the carrier's tables as lists, and the phone in no table.
        carrier = {table: list(records.values()) for table, records in final.items() if table != "phone"}
        same = hashlib.sha256(spelling(carrier).encode()).hexdigest() == episode["final_state"]["db_hash"]
        if not same and not episode.get("random_bill_ids"):
            return ["carrier"]
        changes = [
            {**change, "path": ["phone", *change["path"]]} for change in episode["final_state"]["user_db_changes"]
        ]
        expected = {("phone", "device"): None, ("phone", "surroundings"): None}
    for table, key in [*expected, *(change["path"][:2] for change in changes)]:
        expected[table, key] = {key: copy.deepcopy(stock[table].get(key))}
    for change in changes:
        (table, *path, last), place = change["path"], expected[tuple(change["path"][:2])]
        for part in path:
            place = place[part]
        if "value" in change:
            place[last] = change["value"]
        else:
            del place[last]
    return [f"{table} {key}" for (table, key), held in expected.items() if held[key] != final[table][key]]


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
