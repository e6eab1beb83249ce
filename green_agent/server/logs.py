"""The server's log: one JSON object a line, on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from green_agent.models import redact

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)

FIELDS = ("run_id", "task_id", "attempt", "fault")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": redact(record.getMessage()),
            "run_id": current_run.get(),
            **{name: getattr(record, name) for name in FIELDS if hasattr(record, name)},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # A library's error may quote the request, with whatever secret the caller put in it.
            ours = record.name.startswith("green_agent")
            line["error"] = redact(repr(error)) if ours else type(error).__name__
            line["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps({name: value for name, value in line.items() if value is not None})


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("a2a.server.routes.jsonrpc_dispatcher").addFilter(_quotes_no_request)


def _quotes_no_request(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith("Request Error")
