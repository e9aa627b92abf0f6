# Shortcuts for contributors. Using wmsdiag needs neither make nor a POSIX shell.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
SEEDS ?= 200
FIRST ?= 1

.PHONY: run test test-windows check docs scenarios simulate bench mutate wheel bundle

run: $(READY)
	$(BIN)/wmsdiag run

test: $(READY)
	$(BIN)/pytest -n auto

test-windows: $(READY)
	$(BIN)/python scripts/windows.py $(ARGS)

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/reference.py --check

docs: $(READY)
	$(BIN)/python scripts/reference.py

scenarios: $(READY)
	$(BIN)/python -m tests.fixtures.record

simulate: $(READY)
	$(BIN)/python -m tests.simulator --seeds $(SEEDS) --first $(FIRST) $(OPTIONS)

bench: $(READY)
	$(BIN)/python -m benchmarks

mutate: $(READY)
	$(BIN)/python -m scripts.mutate $(OPTIONS)

wheel: $(READY)
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .

bundle: wheel
	$(BIN)/python scripts/bundle.py

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
