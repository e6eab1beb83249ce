"""Starting Chromium, and the tab that a trial plays in. Playwright is imported only when a run begins."""

import contextlib
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from green_agent import BadRequest

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page

INSTALL_EXTRA = "This benchmark needs the web extra: pip install 'a2a-green-agent[web]'"
SETTING = "GREEN_AGENT_CHROMIUM"
PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
SETTLING_SECONDS = 0.5

# Chromium has one clipboard for all contexts, so trials would paste what others have copied.
_OWN_CLIPBOARD = """{
  let copied = '';
  const handle = (kind, act) => addEventListener(kind, event => {
    event.preventDefault();
    event.stopImmediatePropagation();
    act();
  }, true);
  const copy = () => { copied = getSelection().toString() || copied; };
  handle('copy', copy);
  handle('cut', () => { copy(); if (getSelection().toString()) document.execCommand('delete'); });
  handle('paste', () => document.execCommand('insertText', false, copied));
}"""


@dataclass(frozen=True)
class Tab:
    page: "Page"
    pass_time: Callable[[float], Awaitable[None]]
    """Lets so many seconds go by: `asyncio.sleep` on a live site."""

    async def tree(self) -> str:
        return await self.page.aria_snapshot(mode="ai", boxes=True)

    async def settled(self) -> str:
        await self.pass_time(SETTLING_SECONDS)
        return await self.tree()


@contextlib.asynccontextmanager
async def launch(*, offline: bool) -> AsyncIterator["Browser"]:
    """An `offline` browser resolves no name or address, so its pages must be served by a route."""
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise BadRequest(INSTALL_EXTRA) from None
    program = _program()
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=program,
                args=["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"] if offline else [],
                handle_sigint=False,
            )
        except Error as error:
            raise BadRequest(f"{program} does not start as Chromium: {error.message.splitlines()[0]}") from None
        async with browser:
            yield browser


@contextlib.asynccontextmanager
async def fresh_page(browser: "Browser", **context_options: Any) -> AsyncIterator["Page"]:
    """A page that shares no cookies, storage or clipboard with any other."""
    async with await browser.new_context(accept_downloads=False, **context_options) as context:
        await context.add_init_script(_OWN_CLIPBOARD)
        yield await context.new_page()


def _program() -> str:
    named = os.environ.get(SETTING)
    if found := next(filter(None, map(shutil.which, [named] if named else PROGRAMS)), None):
        return found
    missing = f"{SETTING} names no program" if named else "Chromium is not on PATH"
    raise BadRequest(f"{missing}. Install it (apt install chromium), or set {SETTING} to its path.")
