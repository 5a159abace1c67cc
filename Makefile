PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
export PATH := $(CURDIR)/$(BIN):$(PATH)
CHECK := import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit( \
	'radarlib needs Python 3.11-3.13, not %d.%d; try make PYTHON=python3.12' % sys.version_info[:2])

.PHONY: install install-carla quick paper radar ship search bench test test-slow lint lock
.DEFAULT_GOAL := quick

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	@$(BIN)/python -c "$(CHECK)" 2>/dev/null || rm -rf .venv
	@test -x $(BIN)/pip || { "$(PYTHON)" -c "$(CHECK)" && "$(PYTHON)" -m venv .venv; }
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q radarlib
	touch $@

install-carla: $(INSTALLED)  # the CARLA client's package; its tests are skipped without it
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c requirements.lock -e '.[carla]'

quick: $(INSTALLED)  # the whole pipeline at small size, in build/quick
	$(BIN)/python -m radarlib.pipeline.profile quick

paper: $(INSTALLED)  # every stale stage at full size
	$(BIN)/dvc repro

radar: $(INSTALLED)  # only the radar paper's stages, up to its summary
	$(BIN)/dvc repro radar_summary

ship: $(INSTALLED)  # the pipeline's trackers into the package, and its tables into the README
	$(BIN)/python -m radarlib.pipeline.ship

search: $(INSTALLED)  # learning rates, on the validation rooms
	$(BIN)/dvc repro baselines
	$(BIN)/python -m radarlib.pipeline.stage notebooks/search.ipynb

bench: $(INSTALLED)  # against the peers; JOBS names some of the jobs
	$(BIN)/python -m benchmarks $(JOBS)
	$(if $(JOBS),,$(BIN)/python -m benchmarks.driving)

test: $(INSTALLED)
	$(BIN)/pytest -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lock: $(INSTALLED)  # after a change to the dependencies in pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --no-annotate --no-header --extra paper --extra live --extra dev \
		--python-version 3.11 pyproject.toml -o requirements.lock
