PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
BENCH := .venv-bench
MEASURE := PYTHONPATH=tests $(BENCH)/bin/python -m

.PHONY: report check test lint lab bench verdicts

report: $(VENV)/.base
	$(BIN)/twowave run

check: $(VENV)/.base
	$(BIN)/twowave run --check

lab: $(VENV)/.base
	$(BIN)/jupyter lab notebooks

test: $(VENV)/.dev
	$(BIN)/python -m compileall -q lib
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(BENCH)/.ready
	$(MEASURE) bench.core
	$(MEASURE) bench.covariates
	$(MEASURE) bench.ordinal speed
	$(MEASURE) bench.commands

verdicts: $(BENCH)/.ready
	$(MEASURE) bench.verdicts
	$(MEASURE) bench.ordinal accuracy differences
	$(MEASURE) bench.sizing
	$(MEASURE) bench.spread

$(VENV)/.base: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or later is needed. Try: make PYTHON=python3.15")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(PIP) --requirement requirements.txt
	$(PIP) --no-deps --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.base tests/requirements.txt
	$(PIP) --requirement tests/requirements.txt
	touch $@

# Apart, since one peer needs an older NumPy than the pinned one, and pip must compile another.
$(BENCH)/.ready: pyproject.toml
	$(PYTHON) -m venv --clear $(BENCH)
	$(BENCH)/bin/python -m pip install --quiet --disable-pip-version-check --editable . --group bench
	touch $@
