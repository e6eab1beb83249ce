import gzip
import json

import pytest

from tests.support.outside import outside


@pytest.fixture(autouse=True)
def wheel(monkeypatch):
    monkeypatch.setenv("GREEN_AGENT_DATA", str(outside("GREEN_AGENT_BFCL", "data/bfcl").parent))


@pytest.fixture
def reference():
    def rows(name):
        with gzip.open(outside("GREEN_AGENT_REFERENCE", "bfcl", f"bfcl_{name}.jsonl.gz"), "rt") as lines:
            return [json.loads(line) for line in lines]

    return rows
