"""Harbor owns the sandbox and the verifier. The participant gets the instruction and a shell."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from benchmarks.frameworks.outside import SCORED, OutsideTasks
from benchmarks.guests.host import Line
from green_agent import USER, EvaluatorFault, Session, Toolbox, ToolError, WorldTools

INSTRUCTIONS = """\
Carry out the user's task in a Linux sandbox, with the shell tool. Respond to the user only when you are done: that \
ends your work, and the sandbox is then tested."""
# What a participant can bring about by wrecking its sandbox. Leaving those unscored would reward that.
NO_REWARD = (
    *("AddTestsDirError", "DownloadVerifierDirError", "RewardFileEmptyError", "RewardFileNotFoundError"),
    *("VerifierOutputParseError", "VerifierTimeoutError"),
)


@dataclass
class Terminal:
    line: Line
    part: int
    """Which of the task's instructions is being worked on."""
    news: Any = None
    """What Harbor said in place of a command's output, once the time was up."""


tools = Toolbox[Terminal]()


@tools.writes
async def shell(
    terminal: Terminal,
    command: Annotated[str, Field(max_length=100_000, pattern=r"^[^\x00]*$")],
    seconds: Annotated[int, Field(ge=1, le=1800)] = 120,
) -> str:
    """Run a command in a new bash, for at most so many seconds. Of long output you get the first and last 8 kB."""
    answer = terminal.news or await terminal.line.ask({"part": terminal.part, "command": command, "seconds": seconds})
    if "output" not in answer:
        terminal.news = answer
        raise ToolError("the time is up")
    return str(answer["output"])


class HarborTasks(OutsideTasks):
    scheme, outside_scorer = "harbor", "Harbor"
    installation = "uv tool install harbor==0.26.0"
    environment = {"HARBOR_TELEMETRY": "0"}
    defaults = {"max_steps": 200}
    tried = {"harbor:FOLDER": "A Harbor task, or a folder of them. Run under bubblewrap, never under Docker."}
    untried = {
        "harbor:terminal-bench@2.0": "Terminal-Bench. Needs Docker.",
        "harbor:swebench-verified": "SWE-bench Verified. Needs Docker.",
    }

    async def relay(self, message: Any, line: Line, session: Session) -> str:
        commands = 0
        while "instruction" in message:
            terminal = Terminal(line, message["part"])
            agent = session.participant(instructions=INSTRUCTIONS, tools=WorldTools(tools, terminal, tools.schemas))
            step = session.preset(USER, message["instruction"])
            for _ in range(session.settings.max_steps or 0):
                step = await agent.turn([step])
                commands += len(step.calls)
                if terminal.news or not step.calls:
                    break
            message = terminal.news or await line.ask({"part": terminal.part})
        if not message["scores"] and not (commands and message["error"] in NO_REWARD):
            raise EvaluatorFault(f"Harbor gave no reward: {message['error']}.")
        session.evidence.update(scores=message["scores"], explanation=message["explanation"])
        return SCORED
