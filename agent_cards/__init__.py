"""The agents' cards. Addresses and protocol versions are added when an agent is served."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

import tomli


def load_card(name: str) -> dict[str, Any]:
    card = tomli.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
    return {"version": version("a2a-green-agent"), **card}
