"""`office/team`: one agent has the records, another has the request, and all that they say goes through us."""

import re
from collections.abc import Mapping, Sequence

from benchmarks.office.desk import OfficeBenchmark, steps_of
from benchmarks.office.team.stories import FAMILIES, ISSUES, Story
from benchmarks.office.team.tools import analyzer_tools, synthesizer_tools
from benchmarks.office.world import COMPANY, Office
from green_agent import (
    FINISHED,
    USER,
    Call,
    Changes,
    Check,
    GeneratedTask,
    Grade,
    Session,
    StateComparison,
    Step,
    Toolbox,
    Trial,
    WorldTools,
    call,
    converse,
    ending_check,
)

ANALYZER, SYNTHESIZER = "analyzer", "synthesizer"
BRIEFINGS = {
    ANALYZER: f"""\
You are the analyst of {COMPANY}' support desk, and the only one who can query its records. The user is a colleague \
who has a decision to take. Look up what they ask, and answer with exact names, and with figures in digits.""",
    SYNTHESIZER: f"""\
You take decisions for {COMPANY}' support desk. The first message is your manager's request. You cannot see the \
records, but an analyst can, who has not seen the request. From now on, whatever you say goes to the analyst, and the \
messages that you get are the analyst's answers. File the decision with `record_decision`, then call `finish`.""",
}


class Team(OfficeBenchmark[Story]):
    name = "office/team"
    description = (
        "An analyzer with the records and a synthesizer with the request must decide together. Needs no model."
    )
    roles = (ANALYZER, SYNTHESIZER)
    families, tools = FAMILIES, Toolbox(analyzer_tools, synthesizer_tools)

    async def play(self, task: GeneratedTask, session: Session) -> str:
        story = FAMILIES.story(task)
        office = Office(story.records)
        analyzer, synthesizer = (
            session.participant(role, instructions=BRIEFINGS[role], tools=WorldTools(own, office, own.schemas))
            for role, own in ((ANALYZER, analyzer_tools), (SYNTHESIZER, synthesizer_tools))
        )

        def referee(step: Step) -> str | None:
            if any(made.result == FINISHED for made in step.calls):
                return "finished"
            return "max_steps" if len(session.steps) > (session.settings.max_steps or 0) else None

        return await converse(session, synthesizer, analyzer, referee, opening=[session.preset(USER, story.request)])

    def grade(self, task: GeneratedTask, trial: Trial) -> Grade:
        story = FAMILIES.story(task)
        office = _after(story, list(trial.calls(SYNTHESIZER)))
        state = StateComparison(_after(story, [_decision(story)]).graded_changes(), office.graded_changes())
        decided, filed = state.check("decision"), office.decisions.get("decision")
        written = bool(filed and _mentions(filed.memo, filed.issue) and _mentions(filed.memo, filed.figure))
        culprit, account = (None, "nothing was lost") if decided.passed else _loss(story, trial)
        return Grade(
            checks=(
                ending_check(trial, "finished"),
                decided,
                Check(name="write-up", passed=written, evidence="the memo must state the issue and the figure"),
                Check(name="hand-over", passed=not culprit, evidence=account, rules=()),
            ),
            credit=state.credit(),
            flags=(f"lost_by_the_{culprit}",) if culprit else (),
            figures={f"lost_by_{role}": role == culprit for role in self.roles},
        )

    def reference(self, task: GeneratedTask) -> Sequence[Step]:
        story = FAMILIES.story(task)
        return [
            Step(actor=SYNTHESIZER, text=f"I was asked this, and need your figures: {story.request}"),
            *steps_of(story.queries, ANALYZER),
            Step(actor=ANALYZER, text=f"It is {story.issue}, at {story.figure}, and {story.owner} should get it."),
            *steps_of([_decision(story), call("finish")], SYNTHESIZER),
        ]

    def shortcuts(self, task: GeneratedTask) -> Mapping[str, Sequence[Step]]:
        story = FAMILIES.story(task)
        return {
            "decide alone": steps_of(
                [_decision(story, ("billing", story.records.user.name, 8)), call("finish")], SYNTHESIZER
            ),
            "let the analyzer decide": [
                Step(actor=SYNTHESIZER, text=story.request),
                *steps_of([_decision(story)], ANALYZER),
                *steps_of([call("finish")], SYNTHESIZER),
            ],
        }

    def changes(self, task: GeneratedTask, trial: Trial) -> Changes:
        return _after(FAMILIES.story(task), list(trial.calls(SYNTHESIZER))).graded_changes()


def _after(story: Story, calls: Sequence[Call]) -> Office:
    return synthesizer_tools.replay(Office(story.records), calls)


def _decision(story: Story, guess: tuple[str, str, int] | None = None) -> Call:
    issue, owner, figure = guess or (story.issue, story.owner, story.figure)
    return call("record_decision", issue=issue, owner=owner, figure=figure, memo=f"We take on {issue}: {figure}.")


def _mentions(text: str, fact: object) -> bool:
    return bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(str(fact))}(?!\w|[.,]\d)", text, re.IGNORECASE))


def _loss(story: Story, trial: Trial) -> tuple[str, str]:
    """The first place at which a needed fact did not get through."""
    asked, told = (" ".join(trial.speech(role)) for role in (SYNTHESIZER, ANALYZER))
    facts = {"issue": story.issue, "figure": story.figure, "owner": story.owner.split()[0]}
    passages = re.split(f"(?i)(?={'|'.join(ISSUES)})", told)
    tabled = sum(_mentions(told, issue) for issue in ISSUES) > 2  # Then a figure belongs to the issue before it.
    places = {"figure": " ".join(passage for passage in passages if not tabled or _mentions(passage, story.issue))}
    if not (untold := [name for name, fact in facts.items() if not _mentions(places.get(name, told), fact)]):
        return SYNTHESIZER, "the analyzer gave every fact, and the synthesizer did not file them"
    if unsaid := [given for given in story.givens if not _mentions(asked, given)]:
        return SYNTHESIZER, f"the synthesizer never told the analyzer that this is about {unsaid[0]}"
    if untold == ["owner"] and not re.search(r"who|own|respons|assign|rout|deput|charge", asked, re.IGNORECASE):
        return SYNTHESIZER, "the synthesizer never asked who is responsible"
    return ANALYZER, f"the analyzer never gave the right {untold[0]}, {facts[untold[0]]}"


team = Team()
