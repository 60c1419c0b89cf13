PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test quick lint setup

run: $(INSTALLED)
	$(BIN)/capsmodel dashboard

test: $(INSTALLED)
	$(BIN)/pytest

quick: $(INSTALLED)
	$(BIN)/pytest tests/data tests/evaluation tests/nn tests/training tests/estimators tests/explain tests/plots

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("CapsLens needs Python 3.11 or later: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python scripts/install.py
	$(BIN)/python scripts/compile_kernels.py
	touch $@
