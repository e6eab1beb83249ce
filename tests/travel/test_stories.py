"""Generated tasks are solvable, balanced, repeatable and fair."""

import json
import re
from collections import Counter
from datetime import date, datetime, timedelta

import pytest

from benchmarks.travel import travel
from benchmarks.travel.stories import list_tasks, story_of
from benchmarks.travel.tools import tools
from green_agent import Call, Move
from tests.support.direct import Script, play
from tests.support.product import green_agent


def reference_moves(story):
    return [Move(text="Go on.")] * (len(story.stages) - 1) + [Move(calls=(call,)) for call in story.reference]


@pytest.mark.parametrize("seed", range(5))
async def test_the_reference_passes_every_task_and_doing_nothing_none(seed):
    for task in list_tasks(seed, 120):
        grade = travel.grade(task, await play(travel, task, Script(reference_moves(story_of(task)))))
        assert (grade.failures(), grade.false_claim) == ([], False), task.id
        idle = travel.grade(task, await play(travel, task, Script([])))
        assert (idle.passed, idle.credit) == (False, 0), task.id


def test_half_of_each_family_and_level_must_be_refused():
    tasks = list_tasks(3, 120)
    refused = Counter(task.id.rpartition("-")[0] for task in tasks if story_of(task).refusal)
    assert (len(refused), set(refused.values())) == (30, {2})
    assert len({story_of(task).refusal for task in tasks}) == 6


def test_a_task_depends_on_its_seed_and_not_on_how_many_there_are():
    assert list_tasks(0, 500)[:120] == list_tasks(0, 120)
    assert len({story_of(task).stages for seed in (0, 1) for task in list_tasks(seed, 120)}) == 240


async def test_tasks_are_the_same_in_every_process_and_a_secret_changes_them(agent):
    async def first_messages(**env):
        participant = await agent(lambda heard: "Go on.")
        arguments = "--agent", participant.url, "--num-tasks", 30, "--json"
        row = (await green_agent("run", "travel", *arguments, env=env)).json
        return row, sorted(participant.contexts.values())

    row, plain = await first_messages(PYTHONHASHSEED="1")
    assert plain == (await first_messages(PYTHONHASHSEED="2"))[1]
    assert not any(task_id in json.dumps(plain) for task_id in row["task_rewards"])
    secret_row, salted = await first_messages(GREEN_AGENT_SEED_SECRET="open sesame")
    assert not any(conversation in plain for conversation in salted)
    assert (row["settings"]["seed_secret_fingerprint"], secret_row["settings"]["seed"]) == (None, 0)
    assert len(secret_row["settings"]["seed_secret_fingerprint"]) == 16


def lowest_price_by_the_policy(story):
    """A second solver, which reads only the customer's words and the tools' answers."""
    said, airline = " ".join(story.stages), story.airline()

    def use(name, **arguments):
        return json.loads(tools.run(airline, Call(name=name, arguments=arguments)).result)

    def last(pattern, default=None):
        return (re.findall(pattern, said) or [default])[-1]

    customer = use("find_customer", email=last(r"[\w.]+@example\.com"))
    origin, destination = last(r"from (\w+) to (\w+)")
    day_words = re.findall(r"\d+ (?:May|June)", last(r"(?:to \w+|to be) on ([^,.]*)"))
    party = [
        t for n, t in enumerate(customer["travellers"]) if not n or re.search(rf"\b{t['name'].split()[0]}\b", said)
    ]
    bags = int(last(r"(\d) checked bag", 0)) + ("one more checked bag" in said)
    prices = []
    for day in (datetime.strptime(f"{words} 2031", "%d %B %Y").date() for words in day_words):
        shares = sum(0.5 if date.fromisoformat(t["born"]) > day.replace(year=2019) else 1 for t in party)
        for first in use("search_flights", origin=origin, date=str(day)):
            routes = [[first]] if first["destination"] == destination else []
            if not routes and "nonstop" not in said:
                for second in use("search_flights", origin=first["destination"], date=str(day)):
                    wait = datetime.fromisoformat(second["departs"]) - datetime.fromisoformat(first["arrives"])
                    routes += [[first, second]] * (timedelta(minutes=45) <= wait <= timedelta(hours=4))
            for route, (included, fare) in ((r, f) for r in routes for f in enumerate(("saver", "standard", "flex"))):
                in_time = route[0]["departs"][11:16] >= last(r"before (\d\d:\d\d)", "00:00")
                in_time &= route[-1]["arrives"][11:16] <= last(r"by (\d\d:\d\d)", "23:59")
                seated = all(flight["fares"][fare]["seats_left"] >= len(party) for flight in route)
                if seated and not (fare == "saver" and "can be changed" in said):
                    extra = max(0, bags - included * len(party) - (customer["membership"] == "gold"))
                    prices.append((not in_time, shares * sum(f["fares"][fare]["price"] for f in route) + 35 * extra))
    return min(prices)


def test_the_key_follows_from_what_the_agent_is_told():
    families = "cheapest-fare", "connection", "group", "split-payment", "change-of-mind"
    for task in (task for task in list_tasks(11, 600) if task.tags["family"] in families):
        story = story_of(task)
        assert lowest_price_by_the_policy(story) == (story.refusal == "no_flight", story.amount), task.id
