"""What tests need from outside the repository. Without it they skip, except in CI."""

import os
from pathlib import Path

import pytest


def outside(variable, *parts):
    path = Path(os.environ.get(variable, "")).joinpath(*parts).absolute()
    if not os.environ.get(variable) or not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {Path('$' + variable, *parts)}")
    return path
