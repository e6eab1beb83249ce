"""A benchmark in Python that is not installed: a file that defines `benchmark`, or a project that declares one."""

import importlib
import sys
import traceback
from pathlib import Path
from typing import Any

import tomli

from green_agent.core.benchmark import Benchmark
from green_agent.core.errors import BadRequest, one_line


def load_local(path: Path) -> Benchmark[Any]:
    if not path.exists():
        raise BadRequest(f"There is no file {path}.")
    try:
        root, reference = _locate(path.resolve())
        sys.path += [str(root)] * (str(root) not in sys.path)
        importlib.invalidate_caches()
        name, _, attribute = reference.partition(":")
        module = importlib.import_module(name)
    except BadRequest:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(path))]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else path
        raise BadRequest(f"Cannot load {place}: {type(error).__name__}: {one_line(error)}") from error
    if not Path(module.__file__ or "/").is_relative_to(root):
        raise BadRequest(f"Cannot load {path}: another module named {name!r} is installed. Rename yours.")
    if not isinstance(found := getattr(module, attribute, None), Benchmark):
        raise BadRequest(f"{module.__file__} must set `{attribute}` to an instance of a Benchmark.")
    return found


def _locate(path: Path) -> tuple[Path, str]:
    """The folder to import from, and `MODULE:ATTRIBUTE`."""
    if path.is_file() or (path / "__init__.py").exists():
        return path.parent, f"{path.stem}:benchmark"
    if not (path / "pyproject.toml").exists():
        raise BadRequest(f"{path} is no benchmark: it has neither a pyproject.toml nor an __init__.py.")
    project = tomli.loads((path / "pyproject.toml").read_text(encoding="utf-8-sig")).get("project", {})
    declared = list(project.get("entry-points", {}).get("green_agent.benchmarks", {}).values())
    if len(declared) != 1:
        raise BadRequest(f"{path} declares {len(declared)} benchmarks. To be run by its path, it must declare one.")
    return path / "src" if (path / "src").is_dir() else path, declared[0]
