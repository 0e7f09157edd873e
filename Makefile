# Needs only Python 3.11 to 3.14 and make. Everything is installed inside this folder, but for the
# Debian packages that `make test` adds where it can.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
SYNC := $(UV) sync --quiet --locked --compile-bytecode --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder
SOURCE := agents model runs analysis app

.PHONY: run test test-studies test-install lint types layers check benchmark install

run: .venv/.core
	@$(BIN)/blufflab run

# Tests that need a program which cannot be installed are skipped, or fail if CI=true.
test: install
	@.ci/install-packages || true
	$(PYTEST)

test-studies: install
	@.ci/install-packages || true
	$(PYTEST) -m study

# Builds the package, and runs it from fresh environments. It downloads, and compiles several times.
test-install: install
	UV="$(CURDIR)/$(UV)" $(BIN)/pytest -m install

check: lint types layers

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy needs a folder that really is called blufflab.
types: install
	@link=$$(mktemp -d) && ln -s "$(CURDIR)" "$$link/blufflab" && cd "$$link" && \
	MYPYPATH="$$link" "$(CURDIR)/$(BIN)/mypy" --config-file blufflab/pyproject.toml \
		--cache-dir "$(CURDIR)/.mypy_cache" $(SOURCE:%=-p blufflab.%); \
	status=$$?; rm "$$link/blufflab"; rmdir "$$link"; exit $$status

layers: install
	$(BIN)/lint-imports

benchmark: install
	for script in benchmarks/*.py; do $(BIN)/python $$script; done

install: .venv/.all

.venv/.core: pyproject.toml uv.lock | $(UV)
	$(SYNC) --no-dev --inexact
	@touch $@

.venv/.all: pyproject.toml uv.lock | $(UV)
	$(SYNC) --all-extras
	@touch $@ .venv/.core

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.8"
