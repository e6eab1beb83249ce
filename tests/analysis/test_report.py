"""The report, in real Chromium."""

import base64
import csv
import json
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from green_agent import RunFailed, assess
from green_agent.engine.store import Store
from tests.support.outside import outside
from tests.support.product import green_agent
from tests.support.travellers import oracle

SOLVE = oracle()
HOSTILE = "</script><img src=x onerror=\"document.title='hit'\">{{7*7}} %zz/#"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="


@pytest.fixture
async def report():
    """Opens the report of some runs. The page must raise no error and ask for nothing."""
    program, trouble = outside("GREEN_AGENT_CHROMIUM"), []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = await browser.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))

        async def show(*run_ids):
            await page.goto(Path((await green_agent("report", *run_ids)).stdout.strip()).as_uri())
            return page

        yield show
    assert trouble == []


def stingy(heard):
    action = json.loads(SOLVE(heard))
    if action["name"] == "cancel_booking":
        action["arguments"]["refund"] -= 1
    return json.dumps(action)


async def test_from_the_score_to_the_step_that_went_wrong_by_keyboard(report, agent):
    row = await assess("travel", (await agent(stingy)).url, num_tasks=30, num_trials=2)
    page = await report(row["run_id"])
    await expect(page.locator(".lead")).to_contain_text(f"{row['pass_rate']:.1f}%")
    await expect(page.locator(".grid .cell")).to_have_count(60)
    await expect(page.locator("svg circle")).to_have_count(4)
    await page.keyboard.press("/")
    await page.keyboard.type("wrong value")
    await expect(page.locator(".grid .cell")).to_have_count(row["counts"]["failed"])
    for key in "Tab", "Tab", "Tab", "Enter":
        await page.keyboard.press(key)
    await expect(page.locator("#trial h1")).to_be_focused()
    await page.reload()
    wanted, actual = [int(await page.locator(f"td.{kind}").inner_text()) for kind in ("wanted", "actual")]
    await page.locator("[data-step]").press("Enter")
    await expect(page.locator(".step:focus")).to_contain_text(f"refund={wanted - 1}")
    assert actual == wanted - 1

    colours = set()
    await page.set_viewport_size({"width": 340, "height": 700})
    for scheme in "light", "dark":
        await page.emulate_media(color_scheme=scheme)
        colours.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert await page.evaluate("document.documentElement.scrollWidth") <= 340
        await page.keyboard.press("Escape")
        await expect(page.locator(".cell:focus")).to_be_visible()
    assert len(colours) == 2


async def test_hostile_text_stays_text_and_pictures_show(report, agent):
    with Path("q.csv").open("w") as file:
        csv.writer(file).writerows(
            [("id", "question", "answer", "tags"), (HOSTILE, HOSTILE, HOSTILE, HOSTILE), (2, "b", "c", "")]
        )
    files = [("image/png", PIXEL), ("image/svg+xml", base64.b64encode(HOSTILE.encode()).decode())]
    parts = [{"text": f"needle {HOSTILE}"}, *({"file": {"name": HOSTILE, "mimeType": k, "bytes": b}} for k, b in files)]
    participant = await agent(lambda heard: {"parts": parts} if "img" in heard[0] else "x", card={"name": HOSTILE})
    page = await report((await assess("q.csv", participant.url))["run_id"])
    await page.fill("[type=search]", "needle")
    await page.check("[type=checkbox]")
    await page.click(".grid .cell")
    await expect(page.locator(".step.own")).to_contain_text(HOSTILE)
    assert await page.evaluate("[document.title, [...document.images].map(i => i.naturalWidth)]") == [
        "q · green-agent",
        [1],
    ]


async def test_several_runs_an_unfinished_and_an_empty_one_among_them(report, agent, model):
    await model(lambda request: "Hello.")
    with pytest.raises(RunFailed):
        await assess("travel", "idle", concurrency=1, user_llm="openai/m", token_budget=1)
    await assess("travel", "idle", num_tasks=1, num_shards=2, shard_index=1)
    for who in "idle", (await agent(SOLVE)).url:
        await assess("travel", who, num_tasks=10)
    async with Store.open() as store:
        page = await report(*(listing.run.run_id for listing in await store.runs()))
    await expect(page.locator("#leaderboard tbody tr").nth(1)).to_contain_text("worse -100.0")
    await expect(page.locator("#leaderboard .tag.passed")).to_have_count(10)
    await page.click("tr:has-text('unfinished') a")
    await expect(page.locator(".view:visible .note").first).to_contain_text("1 of 120 trials stored")
