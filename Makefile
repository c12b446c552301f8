PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: report check test lint lab bench verdicts

report: $(VENV)/.base
	$(BIN)/twowave run

check: $(VENV)/.base
	$(BIN)/twowave run --check

lab: $(VENV)/.base
	$(BIN)/jupyter lab notebooks

test: $(VENV)/.dev
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m bench.core
	PYTHONPATH=tests $(BIN)/python -m bench.covariates
	PYTHONPATH=tests $(BIN)/python -m bench.commands

verdicts: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m bench.verdicts
	PYTHONPATH=tests $(BIN)/python -m bench.sizing

$(VENV)/.base: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(PIP) --requirement requirements.txt
	$(PIP) --no-deps --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.base tests/requirements.txt
	$(PIP) --requirement tests/requirements.txt
	touch $@
