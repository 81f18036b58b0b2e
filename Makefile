PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# Two test processes fill two cores, where a BLAS's further threads would only wait for each other.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(wildcard bench/probe/kernel/*)

.PHONY: dashboard test test-fast lint

dashboard: .venv/installed
	$(BIN)/bench run-all --suite quick
	$(BIN)/bench build-site

test: .venv/installed-dev node_modules/axe-core
	$(PYTEST)

# The tests that start no worker, browser or compiler, or hardly any.
test-fast: .venv/installed-dev
	$(PYTEST) --quiet tests/reading tests/api tests/scoring tests/wording tests/tables \
		tests/analysis tests/results tests/runner/test_keys.py tests/test_layout.py bench/structure bench/reading

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ .venv/installed

# For the accessibility tests, which skip without it.
node_modules/axe-core:
	-npm install --silent --no-save --no-package-lock --prefix . axe-core@4
