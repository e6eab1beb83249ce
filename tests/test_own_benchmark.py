"""`new`, benchmarks by path, and the code in the guide."""

import re
import sys
from pathlib import Path

import pytest

from green_agent import BadRequest, assess, audit, call
from kickoff import scaffold
from tests.support.product import finish, green_agent, start
from tests.support.scripted import as_reply

GUIDE = (Path(__file__).parents[1] / "docs/own-benchmark.md").read_text(encoding="utf-8")


def calling(*calls):
    return lambda heard: as_reply([[*calls, call("finish")][len(heard) - 1]])


async def test_a_new_benchmark_runs_by_path_and_passes_its_own_test(agent, tmp_path):
    assert "green-agent audit ./book-desk" in (await green_agent("new", "book-desk")).stdout
    assert len((tmp_path / "book-desk/book_desk/__init__.py").read_text().splitlines()) < 100
    lender = await agent(calling(call("lend", book_id="B1", member_id="ada")))
    row = (await green_agent("run", "book-desk", "--agent", lender.url, "--json")).json
    assert row["benchmark"] == "book-desk"
    assert row["task_rewards"] == {"lend-a-book": 1, "lend-the-second-choice": 0, "refuse-over-a-fine": 0}
    tested = await finish(await start("-m", "pytest", "-q", "book-desk", command=sys.executable))
    assert "1 passed" in tested.stdout


@pytest.mark.slow
async def test_once_installed_it_runs_by_name(tmp_path):
    await green_agent("new", "desks/book-desk")
    pip = "-m", "pip", "install", "--target", "site", "desks/book-desk"
    assert (await finish(await start(*pip, command=sys.executable))).code == 0
    run = await green_agent("run", "book-desk", "--agent", "idle", "--json", env={"PYTHONPATH": str(tmp_path / "site")})
    assert run.json["counts"]["failed"] == 3


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("travel", "taken"), ("json", "taken"), ("class", "taken"), ("my bench", "letters"), ("here", "already exists")],
)
def test_a_name_that_would_not_work_is_refused(name, complaint):
    Path("here").mkdir()
    with pytest.raises(BadRequest, match=complaint):
        scaffold.create(Path(name))
    assert [path.name for path in Path().rglob("*")] == ["here"]


async def test_the_guides_code_works(agent, tmp_path):
    *steps, game = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    (tmp_path / "warehouse.py").write_text("\n".join(steps))
    (tmp_path / "guessing.py").write_text(game)
    assert (await audit("warehouse.py")).shortfalls == (await audit("guessing.py")).shortfalls == []

    keeper = await agent(calling(call("get_item", name="hinges")))
    assert (await assess("warehouse.py", keeper.url))["task_rewards"] == {"reserve-bolts": 0, "too-few-hinges": 1}

    def bisecting(heard):
        low, high = 1, 10_000
        for hint in heard[1:]:
            low, high = ((low + high) // 2 + 1, high) if hint == "Higher." else (low, (low + high) // 2 - 1)
        return str((low + high) // 2)

    assert (await assess("guessing.py", (await agent(bisecting)).url))["pass_rate"] == 100


@pytest.mark.parametrize(
    ("file", "source", "complaint"),
    [
        ("typo.py", "x = 1\ny = z", r"typo.py, line 2: NameError: name 'z'"),
        ("unclosed.py", "x = (", r"SyntaxError.*line 1"),
        ("blank.py", "", "must set `benchmark`"),
        ("random.py", "", "another module named 'random'"),
        ("sheet.xlsx", "", "saved as CSV"),
    ],
)
async def test_a_file_that_is_no_benchmark_gets_one_clear_line(file, source, complaint, tmp_path):
    (tmp_path / file).write_text(source)
    with pytest.raises(BadRequest, match=complaint):
        await assess(file, "idle")
