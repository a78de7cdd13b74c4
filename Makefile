PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint benchmarks

demo: .venv/all
	$(BIN)/cohits demo

install: .venv/all

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/benchmarks
	$(BIN)/python -m benchmarks.quality
	$(BIN)/python -m benchmarks.speed

# Each stamp file stands for one extra of pyproject.toml, installed.
.venv/all .venv/dev .venv/benchmarks: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$(@F)]'
	touch $@
