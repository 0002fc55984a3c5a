PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.dev-installed

# Tests and the benchmark start benchdb many times, and an installed copy has its bytecode too.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: ingest serve report demo test lint bench real-runs publish-cloudrun publish-vercel

ingest: $(INSTALLED)
	$(BIN)/benchdb ingest

# Exit status 1 means that some runs were left out; the rest are still worth serving.
serve: $(INSTALLED)
	$(BIN)/benchdb ingest || [ $$? -eq 1 ]
	$(BIN)/benchdb serve $(ARGS)

report: ingest
	$(BIN)/benchdb report --write

demo: $(INSTALLED)
	$(BIN)/python -m benchdb._demo $(ARGS)

# worksteal keeps neighbouring tests on one worker, so that their shared fixtures are built once.
# One worker more than there are cores, since many tests wait for a browser or a server.
test: $(DEV_INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal $(ARGS)

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m bench $(ARGS)

# Needs Ollama, and adds run folders to runs/.
real-runs: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/real-runs.sh $(ARGS)

publish-cloudrun publish-vercel: publish-%: ingest
	$(BIN)/benchdb publish $* $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(DEV_INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(INSTALLED)
