"""The public API: `assess` for scripts, and everything that a benchmark is written against."""

from typing import TYPE_CHECKING, Any

from green_agent.core.benchmark import Benchmark, Task
from green_agent.core.changes import Changes, normalised
from green_agent.core.errors import BadRequest, EvaluatorFault, GreenAgentError, RunFailed
from green_agent.core.grade import Cause, Check, Grade
from green_agent.core.session import Model, Move, Session, ToolSchema
from green_agent.core.settings import Settings
from green_agent.core.suite import Suite
from green_agent.core.trial import AGENT, USER, Call, File, Step, Trial
from green_agent.data import DataSet, read_pins
from green_agent.grading.ending import ending_check
from green_agent.grading.state import StateComparison
from green_agent.simulation.dialogue import converse
from green_agent.simulation.generation import EASY, HARD, MEDIUM, Draw, Families, GeneratedTask, require
from green_agent.simulation.script import FINISHED, Script
from green_agent.simulation.tools import Toolbox, ToolError, WorldTools, call
from green_agent.simulation.users import ModelUser
from green_agent.simulation.world import Table, World

if TYPE_CHECKING:
    from green_agent.assessment import assess

__all__ = [
    "AGENT",
    "EASY",
    "FINISHED",
    "HARD",
    "MEDIUM",
    "USER",
    "BadRequest",
    "Benchmark",
    "Call",
    "Cause",
    "Changes",
    "Check",
    "DataSet",
    "Draw",
    "EvaluatorFault",
    "Families",
    "File",
    "GeneratedTask",
    "Grade",
    "GreenAgentError",
    "Model",
    "ModelUser",
    "Move",
    "RunFailed",
    "Script",
    "Session",
    "Settings",
    "StateComparison",
    "Step",
    "Suite",
    "Table",
    "Task",
    "ToolError",
    "ToolSchema",
    "Toolbox",
    "Trial",
    "World",
    "WorldTools",
    "assess",
    "call",
    "converse",
    "ending_check",
    "normalised",
    "read_pins",
    "require",
]


def __getattr__(name: str) -> Any:
    """`assess` brings the HTTP stack with it, which nothing else here needs."""
    if name == "assess":
        from green_agent.assessment import assess

        return assess
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
