"""A participant that knows `travel`'s answers."""

import asyncio

from benchmarks.travel.stories import list_tasks, story_of
from tests.support.scripted import act, as_reply


def oracle(seed=0, count=120):
    stories = [story_of(task) for task in list_tasks(seed, count)]

    def script(heard):
        said = "\n".join(heard)
        story = next((story for story in stories if all(stage in said for stage in story.stages)), None)
        if not story:
            return act("respond", content="Go on.")
        return as_reply([story.reference[len(heard) - len(story.stages)]])

    return script


def stuck_after(participant, contexts, script):
    """It follows the script for so many contexts, and then falls silent. Returns the event of that."""
    stuck = asyncio.Event()

    async def limited(heard):
        if len(participant.contexts) > contexts:
            stuck.set()
            await asyncio.sleep(3600)
        return script(heard)

    participant.script = limited
    return stuck
