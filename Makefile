PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock --editable
INSTALLED := .venv/.installed
READY := .venv/.ready

.PHONY: demo test test-slow lint format benchmark nbis lock

demo: $(INSTALLED)
	$(BIN)/coupdate run config/config.yaml --cores $(CORES)

test: $(READY)
	$(BIN)/pytest -q -n auto

test-slow: $(READY)
	$(BIN)/pytest -q -n auto -m slow --dist worksteal

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/snakefmt Snakefile rules

benchmark: nbis
	$(BIN)/python -m benchmarks

# Apart from the rest, since it has no build for ARM or old glibc. Its tests skip without it.
nbis: $(READY)
	$(INSTALL) '.[nbis]'

# uv comes with the tools that `make test` installs. The lock names no registry.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra nbis --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

$(READY): $(INSTALLED)
	$(INSTALL) '.[dev]'
	touch $@
