PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint

run: .venv/installed
	$(BIN)/green-agent kickoff

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m 'not slow'

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
