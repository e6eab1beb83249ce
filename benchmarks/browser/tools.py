"""What a person can do with a mouse and a keyboard. No tool runs script, takes a selector or opens an address."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from benchmarks.browser.chromium import Tab
from green_agent import File, Toolbox, ToolError

if TYPE_CHECKING:
    from playwright.async_api import Locator

DRAG_STEPS = 10

Ref = Annotated[str, Field(pattern=r"^(f\d{1,9})?e\d{1,9}$", description="An element's ref in the latest tree.")]
Pixels = Annotated[float, Field(ge=-100_000, le=100_000)]
Point = Annotated[list[Pixels], Field(min_length=2, max_length=2, description="[x, y] in the window, in pixels.")]
Target = Ref | Point
Key = Annotated[str, Field(max_length=50)]

tools = Toolbox[Tab]()


@tools.writes
async def click(tab: Tab, target: Target, count: Annotated[int, Field(ge=1, le=3)] = 1) -> str:
    """Click an element or a point. A count of 2 is a double click."""
    await tab.page.mouse.click(*await _point(tab, target), click_count=count)
    return await tab.settled()


@tools.writes
async def hover(tab: Tab, target: Target) -> str:
    """Move the mouse onto an element or a point."""
    await tab.page.mouse.move(*await _point(tab, target))
    return await tab.settled()


@tools.writes
async def type_text(tab: Tab, text: Annotated[str, Field(max_length=2000)], ref: Ref | None = None) -> str:
    """Type key by key. With a ref, the text replaces what that field holds; without, it goes to the cursor."""
    if ref:
        field = await _element(tab, ref)
        with _refusal():
            await field.clear(force=True)
    await tab.page.keyboard.type(text)
    return await tab.settled()


@tools.writes
async def select(tab: Tab, ref: Ref, options: Annotated[list[str], Field(max_length=100)]) -> str:
    """Choose options of a drop-down or a list box, by their labels."""
    box = await _element(tab, ref)
    offered = await box.evaluate("box => [...box.querySelectorAll('option:enabled')].map(option => option.label)")
    if missing := [option for option in options if option not in offered]:
        raise ToolError(f"{ref} has no option {missing[0]!r}")
    with _refusal():
        await box.select_option(label=options, force=True)
    return await tab.settled()


@tools.writes
async def press(tab: Tab, key: Key) -> str:
    """Press a key or a combination, such as Enter, ArrowDown or Control+a."""
    try:
        with _refusal():
            await tab.page.keyboard.press(key)
    except ToolError:
        for modifier in ("Alt", "Control", "Meta", "Shift"):  # Those before an unknown key are still held.
            await tab.page.keyboard.up(modifier)
        raise
    return await tab.settled()


@tools.writes
async def drag(tab: Tab, path: Annotated[list[Target], Field(min_length=2, max_length=64)]) -> str:
    """Press the mouse button on the first element or point, move through the others, and let go on the last."""
    start, *stops = [await _point(tab, target) for target in path]
    await tab.page.mouse.move(*start)
    await tab.page.mouse.down()
    for stop in stops:
        await tab.page.mouse.move(*stop, steps=max(1, DRAG_STEPS // len(stops)))
    await tab.page.mouse.up()
    return await tab.settled()


@tools.writes
async def scroll(tab: Tab, target: Target, direction: Literal["up", "down", "left", "right"], pixels: Pixels) -> str:
    """Turn the mouse wheel over an element or a point."""
    across, down = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[direction]
    await tab.page.mouse.move(*await _point(tab, target))
    await tab.page.mouse.wheel(across * pixels, down * pixels)
    await tab.page.screenshot()  # The wheel takes effect only with the next frame.
    return await tab.settled()


@tools.writes
async def wait(tab: Tab, seconds: Annotated[float, Field(ge=0, le=30)]) -> str:
    """Let time pass."""
    await tab.pass_time(seconds)
    return await tab.tree()


@tools.reads
async def screenshot(tab: Tab) -> File:
    """A picture of the window. Its pixels are those of points and boxes."""
    return File(name="screenshot.png", media_type="image/png", content=await tab.page.screenshot())


async def _element(tab: Tab, ref: str) -> "Locator":
    element = tab.page.locator(f"aria-ref={ref}")
    with _refusal():
        if not await element.is_visible():
            raise ToolError(f"the page shows no element {ref}")
    return element


async def _point(tab: Tab, target: str | list[float]) -> tuple[float, float]:
    if not isinstance(target, str):
        return target[0], target[1]
    element = await _element(tab, target)
    # The first box, since the middle of a link that wraps may lie outside it.
    x, y = await element.evaluate("""element => {
      element.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'});
      const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2];
    }""")
    return x, y


@contextlib.contextmanager
def _refusal() -> Iterator[None]:
    """The page's refusal goes to the participant. A browser that stalls or dies is our own fault."""
    from playwright.async_api import Error

    try:
        yield
    except Error as error:
        if type(error) is not Error or "crashed" in error.message:
            raise
        raise ToolError(error.message.splitlines()[0].partition(": ")[2].removeprefix("Error: ")) from None
