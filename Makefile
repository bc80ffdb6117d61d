PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SLOW := $(VENV)-slow

.PHONY: install demo test test-slow lint lock

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "corpus-assets needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	@touch $@

demo: install
	$(BIN)/corpus demo demo

test: install
	$(BIN)/pytest -n auto

# An environment of its own, since spaCy imports torch wherever it finds it, which slows every start.
$(SLOW)/installed: $(VENV)/installed
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(SLOW)
	$(BIN)/uv pip install --quiet --python $(SLOW)/bin/python --compile-bytecode $(addprefix --find-links ,$(PIP_FIND_LINKS)) \
		-c requirements.lock -e '.[dev,cluster,models,postgres,s3,judges]' torch==2.13.0
	@touch $@

# Needs Chromium, git, PostgreSQL and SeaweedFS's `weed` on the PATH, and a way to the package index and the model hub.
test-slow: $(SLOW)/installed
	$(SLOW)/bin/pytest -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev pyproject.toml -o requirements.lock
