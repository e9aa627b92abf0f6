# Shortcuts for contributors. Using wmsdiag needs neither make nor a POSIX shell.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test check

run: $(READY)
	$(BIN)/wmsdiag run

test: $(READY)
	$(BIN)/pytest -n auto

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
