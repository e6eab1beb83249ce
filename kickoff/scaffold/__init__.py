"""The files of a new benchmark."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from green_agent import BadRequest
from green_agent.core.errors import one_line
from green_agent.engine.catalogue import is_installed

TEMPLATES = "my_benchmark/__init__.py", "pyproject.toml.template", "test_audit.py.template"


def create(folder: Path) -> None:
    """The folder's name becomes the benchmark's."""
    name, module = folder.name, folder.name.lower().replace("-", "_")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise BadRequest(f"{one_line(name)!r} cannot be a benchmark's name. Use letters, digits and hyphens.")
    if folder.exists():
        raise BadRequest(f"{folder} already exists.")
    if is_installed(name) or keyword.iskeyword(module) or find_spec(module):
        raise BadRequest(f"The name {name!r} is taken by a benchmark or by Python.")
    for template in TEMPLATES:
        text = (files(__name__) / template).read_text(encoding="utf-8")
        path = folder / template.removesuffix(".template").replace("my_benchmark", module)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("my_benchmark", module).replace("my-benchmark", name), encoding="utf-8")
        except OSError as error:
            raise BadRequest(f"Cannot write {path}: {error.strerror}.") from None
