PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo test coverage integration lint bench quality results model docs

demo: .venv/installed
	$(BIN)/citeworthy demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

# What the commands do in processes of their own is not counted.
coverage: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal --cov citeworthy --cov-report term:skip-covered

# The slow tests, then those against real servers and programs, with every example of the manual.
# A test whose program is missing is skipped; .ci/run lists them.
integration: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m slow
	$(BIN)/pytest tests/integration

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

# The libraries that the matcher is compared with may fail to install; their rows are then skipped.
bench: .venv/installed-dev
	-$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python benchmarks/everything.py "$(DATA)" $(ONLY)

quality: .venv/installed
	$(BIN)/python benchmarks/everything.py "$(DATA)" replays quality

results: .venv/installed
	$(BIN)/python benchmarks/refresh_page.py

model: .venv/installed
	$(BIN)/python scripts/train_shipped.py "$(DATA)"

docs: .venv/installed
	$(BIN)/python scripts/reference_pages.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
