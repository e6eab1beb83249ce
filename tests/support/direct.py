"""Playing a trial with scripted moves and no sockets, for tests that play thousands."""

from green_agent import Move, Session, Settings, Trial
from green_agent.engine.plan import with_defaults


class Script:
    """A participant or a model that makes the given moves in turn, and then only talks."""

    briefing = ""

    def __init__(self, moves):
        self.moves = iter(moves)

    async def move(self, heard):
        return next(self.moves, Move(text="Is there anything else?"))

    async def complete(self, messages, tools=()):
        return next(self.moves)


async def play(benchmark, task, agent, user=None, **settings):
    session = Session(with_defaults(benchmark, Settings(**settings)), lambda *_: agent, user)
    ending = await benchmark.play(task, session)
    return Trial(steps=tuple(session.steps), ending=ending)
