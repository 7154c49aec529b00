PYTHON ?= python3
BIN := .venv/bin
# Python compiles what is imported; compiling every installed file first would double the set-up.
INSTALL := -m pip install --quiet --disable-pip-version-check --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE
# The release of PyTorch that the development extra pins.
TORCH := $(shell grep -o 'torch==[0-9.]*' pyproject.toml)

.PHONY: demo test test-oldest lint docs proofs benchmarks

demo: .venv/installed
	$(BIN)/factored infer example:three-bits

test: lint docs
	$(BIN)/pytest -q -n auto --dist worksteal

# The tests, with each dependency at the lower bound that pyproject.toml declares.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/python -m pytest -q -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

proofs: .venv/installed-dev
	$(MAKE) -C proofs

# The peers are large, PyTorch among them, so they get an environment of their own.
benchmarks: .venv-peers/installed
	.venv-peers/bin/python -m benchmarks --write

$(BIN)/python .venv-peers/bin/python .venv-oldest/bin/python:
	$(PYTHON) -m venv $(@:/bin/python=)

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) ".[dev]"
	touch $@ .venv/installed

.venv-peers/installed: pyproject.toml | .venv-peers/bin/python
	.venv-peers/bin/python $(INSTALL) ".[peers,plot,dask,neural]" $(TORCH)
	touch $@

.venv-oldest/installed: pyproject.toml | .venv-oldest/bin/python
	grep -oE '[a-z-]+>=[0-9a-z.]+' pyproject.toml | sed 's/>=/==/' > .venv-oldest/bounds.txt
	.venv-oldest/bin/python $(INSTALL) ".[test]" --constraint .venv-oldest/bounds.txt
	touch $@
