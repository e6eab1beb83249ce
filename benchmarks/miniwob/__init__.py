"""`miniwob`: the 130 MiniWoB++ web tasks, played in Chromium."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from benchmarks.browser import launch
from benchmarks.miniwob.episode import Episode, begin, site
from green_agent import USER, Benchmark, Check, Grade, Session, Settings, Task, Trial, ending_check

REWARDED = "rewarded"
INSTRUCTIONS = """\
Carry out the user's task on a web page. You see the page as an accessibility tree, anew after each action: it gives \
each element's ref and its box as x,y,width,height. Take a screenshot to see shapes and colours.
The page's clock stands still while you think, and moves on by half a second after each action.
The page ends the task by itself, and gives you one attempt. Respond to the user only to give up."""

# These pages measure a distance or an angle, which whole pixels seldom bring to exactly 1.
MEASURED = {"bisect-angle", "circle-center", "draw-circle", "draw-line", "find-midpoint", "right-angle"}
MEASURED |= {"use-colorwheel", "use-colorwheel-2"}
CLOSE_ENOUGH = 0.9


@dataclass(frozen=True, kw_only=True)
class PageTask(Task):
    seed: str


class MiniWob(Benchmark[PageTask]):
    name = "miniwob"
    version = "1"
    description = "MiniWoB++: 130 small web tasks in a real browser. Needs the web extra and Chromium."
    generated = True
    defaults = {"max_steps": 30}

    def open(self, settings: Settings) -> AbstractAsyncContextManager[Any]:
        return launch(offline=True)

    def tasks(self, settings: Settings) -> Sequence[PageTask]:
        names = sorted(page.stem for page in (site() / "miniwob").glob("*.html"))
        return [
            PageTask(id=name, tags={"family": name.partition("-")[0]}, seed=f"{settings.seed}/{name}") for name in names
        ]

    async def play(self, task: PageTask, session: Session) -> str:
        async with begin(session.resource, task.id, task.seed) as episode:
            ending = await _browse(episode, session)
            session.evidence["reward"] = episode.reward
            return ending

    def grade(self, task: PageTask, trial: Trial) -> Grade:
        found = trial.evidence.get("reward")
        reward = found if isinstance(found, int | float) else 0.0
        evidence = "the page gave no reward" if found is None else f"the page gave {reward:g}"
        full = CLOSE_ENOUGH if task.id in MEASURED else 1 - 1e-9
        checks = (
            ending_check(trial, REWARDED),
            Check(name="reward", passed=reward > 0, evidence=evidence),
            Check(name="full reward", passed=reward >= full, evidence=evidence, rules=("strict",)),
        )
        return Grade(checks=checks, figures={"raw_reward": reward})

    def idle_trial(self, task: PageTask) -> Trial:
        return Trial(ending="gave_up")


async def _browse(episode: Episode, session: Session) -> str:
    left = session.settings.max_steps or 0
    agent = session.participant(instructions=INSTRUCTIONS, tools=episode, runs=lambda calls: range(left))
    step = session.preset(USER, f"{episode.goal}\n\n{await episode.tab.tree()}")
    while left > 0:
        step = await agent.turn([step])
        if episode.reward is not None:
            return REWARDED
        if not step.calls:
            return "gave_up" if step.text and step.text.strip() else "unusable_action"
        left -= len(step.calls)
    return "max_steps"


miniwob = MiniWob()
