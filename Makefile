PYTHON ?= python3
BIN := .venv/bin
# Python compiles what is imported; compiling every installed file first would double the set-up.
INSTALL := -m pip install --quiet --disable-pip-version-check --no-compile --editable
# The release of PyTorch that the development extra pins.
TORCH := $(shell grep -o 'torch==[0-9.]*' pyproject.toml)

.PHONY: demo test lint docs proofs benchmarks

demo: .venv/installed
	$(BIN)/factored infer example:three-bits

test: lint docs
	$(BIN)/pytest -q -n auto --dist worksteal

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

$(BIN)/python .venv-peers/bin/python:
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
