"""One MiniWoB++ page, from its seed to its reward."""

import contextlib
import secrets
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from mimetypes import guess_type
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from benchmarks.browser import INSTALL_EXTRA, Tab, fresh_page, tools
from green_agent import BadRequest, Call, ToolSchema

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

ORIGIN = "http://miniwob.invalid"
WINDOW = {"width": 500, "height": 320}
START_TIME = "2017-01-01T12:00:00Z"

# Some pages write what is typed into their own HTML. Only their own scripts carry this, so none that is typed runs.
_NONCE = secrets.token_hex(16)
_POLICY = f"default-src 'self' data:; style-src 'self' 'unsafe-inline'; script-src 'nonce-{_NONCE}'"

_START = """seed => {
  Math.seedrandom(seed);
  core.setDataMode('train');
  core.EPISODE_MAX_TIME = 2e9;
  core.countdownTimer = () => {};
  core.startEpisodeReal();
  core.startEpisodeReal = () => {};  // Or a click on START would buy another attempt.
  core.hideDisplay();
  const goal = core.getUtterance();
  return goal.utterance ?? goal;  // Three pages put their key beside it.
}"""

# The pages build links, sliders and icons from bare spans, which an accessibility tree would leave out.
_GIVE_ROLES = r"""() => {
  const give = () => {
    for (const span of document.querySelectorAll('#wrap span')) {
      const icon = getComputedStyle(span).content.match(/([\w-]+)\.png/);
      if (icon) Object.assign(span, {role: 'img', ariaLabel: icon[1]});
      else if (span.matches('.alink')) span.role = 'link';
      else if (span.matches('.ui-slider-handle')) span.role = 'slider';
    }
  };
  new MutationObserver(give).observe(document.body, {subtree: true, childList: true, attributeFilter: ['class']});
  give();
}"""


def site() -> Path:
    """The package's pages. Importing it would bring in Selenium and Gymnasium."""
    package = find_spec("miniwob")
    if not (package and package.origin):
        raise BadRequest(INSTALL_EXTRA)
    return Path(package.origin).parent / "html"


@dataclass
class Episode:
    """The browser tools, until the page has given its one reward."""

    tab: Tab
    goal: str
    reward: float | None = None
    schemas: Sequence[ToolSchema] = field(default_factory=lambda: tools.schemas)

    async def execute(self, call: Call) -> Call:
        if self.reward is not None:
            return call.returned("Error: the task is over.", error=True)
        call = await tools.execute(self.tab, call)
        self.reward = await self.tab.page.evaluate("WOB_DONE_GLOBAL ? Number(WOB_RAW_REWARD_GLOBAL) || 0 : null")
        return call if self.reward is None else call.returned("The task is over.")


@contextlib.asynccontextmanager
async def begin(browser: "Browser", name: str, seed: str) -> AsyncIterator[Episode]:
    """The page's clock moves only with the actions, so that a slow participant or machine changes nothing."""
    async with fresh_page(browser, viewport=WINDOW, locale="en-US", timezone_id="UTC") as page:

        async def serve(route: "Route") -> None:
            url = route.request.url
            body = _file(urlsplit(url).path) if url.startswith(f"{ORIGIN}/") else None
            if body is None or (route.request.is_navigation_request() and page.url != "about:blank"):
                return await route.fulfill(status=204)  # Which leaves the page as it is.
            kind = guess_type(url)[0] or "text/plain"
            headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Security-Policy": _POLICY}
            await route.fulfill(body=body, headers=headers)

        async def pass_time(seconds: float) -> None:
            await page.clock.run_for(round(seconds * 1000))

        await page.context.route("**/*", serve)
        await page.clock.install(time=0)
        await page.clock.pause_at(START_TIME)
        await page.goto(f"{ORIGIN}/miniwob/{name}.html")
        goal = await page.evaluate(_START, seed)
        await page.evaluate(_GIVE_ROLES)
        yield Episode(Tab(page, pass_time), goal)


@cache
def _paths() -> dict[str, Path]:
    root = site()
    return {f"/{file.relative_to(root).as_posix()}": file for file in root.rglob("*.*") if file.is_file()}


def _file(path: str) -> bytes | None:
    if path not in _paths():
        return None
    content = _paths()[path].read_bytes()
    return content.replace(b"<script", f'<script nonce="{_NONCE}"'.encode()) if path.endswith(".html") else content
