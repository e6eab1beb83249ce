from .analysis.audit import audit
from .analysis.audit.judges import audit_judge
from .analysis.comparison import compare
from .analysis.exports import export
from .assessment import assess
from .core.benchmark import Benchmark, Task
from .core.calls import CallKey, ExpectedCall
from .core.changes import Changes, normalised
from .core.errors import BadRequest, EvaluatorFault, GreenAgentError, RunFailed, one_line
from .core.grade import Cause, Check, Grade
from .core.judge import Judge, read_form
from .core.result import Section
from .core.session import Model, Move, Seat, Session, ToolSchema
from .core.settings import Settings
from .core.suite import Suite
from .core.trial import AGENT, UNUSABLE_ACTION, USER, Call, File, Step, Trial
from .data import DataSet, Pin, Wheel, read_pins
from .grading.calls import pair_calls
from .grading.ending import ending_check
from .grading.exhibits import text_of
from .grading.pairwise import COMPARISON, judge_comparison
from .grading.rubric import Criterion, judge_rubric
from .grading.state import StateComparison
from .regrading import regrade
from .resuming import resume
from .review import review_run
from .simulation.dialogue import converse
from .simulation.errands import Errand, Errands
from .simulation.generation import EASY, HARD, MEDIUM, Draw, Families, GeneratedTask, require
from .simulation.script import FINISHED, Script
from .simulation.tools import Toolbox, ToolError, WorldTools, call
from .simulation.users import ModelUser
from .simulation.world import Table, World

__all__ = [
    "AGENT",
    "COMPARISON",
    "EASY",
    "FINISHED",
    "HARD",
    "MEDIUM",
    "UNUSABLE_ACTION",
    "USER",
    "BadRequest",
    "Benchmark",
    "Call",
    "CallKey",
    "Cause",
    "Changes",
    "Check",
    "Criterion",
    "DataSet",
    "Draw",
    "Errand",
    "Errands",
    "EvaluatorFault",
    "ExpectedCall",
    "Families",
    "File",
    "GeneratedTask",
    "Grade",
    "GreenAgentError",
    "Judge",
    "Model",
    "ModelUser",
    "Move",
    "Pin",
    "RunFailed",
    "Script",
    "Seat",
    "Section",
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
    "Wheel",
    "World",
    "WorldTools",
    "assess",
    "audit",
    "audit_judge",
    "call",
    "compare",
    "converse",
    "ending_check",
    "export",
    "judge_comparison",
    "judge_rubric",
    "normalised",
    "one_line",
    "pair_calls",
    "read_form",
    "read_pins",
    "regrade",
    "require",
    "resume",
    "review_run",
    "text_of",
]
