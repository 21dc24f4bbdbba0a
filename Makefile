PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEMO := sample_site --base-url https://seeds.example --out build/demo --urls-per-part 7
# The Python that goes into the self-contained program. Unlike a system's own, conda-forge's runs on an old glibc.
DIST_PYTHON := build/python/$(if $(filter Windows_NT,$(OS)),python.exe,bin/python)
DIST_LIBRARIES = $(if $(filter Linux,$(shell uname)),libstdcxx)

# Without bytecode, each of the many programs that the tests start would compile fsmap again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long lint clients generators hosts dist test-dist address bench test-lowest test-windows

demo: $(VENV)/has-test
	$(BIN)/fsmap build $(DEMO)
	@cat build/demo/sitemap.xml
	@echo "Now edit sample_site/seeds/beans.html and run 'make demo' again: one part and its date will change."

# Two workers to a core, since many tests wait for a watch or a server.
test: $(VENV)/has-test
	$(BIN)/pytest --numprocesses $$($(BIN)/python -c 'import os; print(2 * os.cpu_count())')

# The long random and fault runs, and those with slow outside programs.
test-long: $(VENV)/has-test
	$(BIN)/pytest --numprocesses auto -m 'long and not installs'

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform darwin
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports --no-cache

# The generators, crawlers and browser driver without which some tests are skipped.
clients: $(VENV)/has-clients

# The manual's recipes, with real generators, some of which npm installs. GENERATORS may choose, like GENERATORS='hugo or astro'.
generators: $(VENV)/has-test $(VENV)/has-clients
	$(BIN)/pytest --numprocesses auto tests/end_to_end/generators -m '' -k '$(GENERATORS)'

dist:
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/python" --channel conda-forge python=3.14 pip $(DIST_LIBRARIES)
	$(DIST_PYTHON) -m pip install --quiet pyelftools uv
	$(DIST_PYTHON) -m release.build

# Tries what `make dist` wrote. It needs npm and micromamba.
test-dist: $(VENV)/has-test
	$(BIN)/pytest --numprocesses auto tests/release/test_packages.py -m ''

# Writes the repository's address, from pyproject.toml, wherever else it stands.
address:
	$(PYTHON) -m release.address

# Compares what fsmap says that each host answers with the host's own code, which npm installs.
hosts: $(VENV)/has-test
	$(BIN)/pytest --numprocesses auto tests/hosts/test_own_code.py tests/redirects -m installs

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks $(BENCH)

test-lowest:
	uv venv --clear --python $(PYTHON) build/lowest
	uv pip install --python build/lowest --resolution lowest-direct --editable '.[test]'
	build/lowest/bin/pytest --numprocesses auto -m 'not installs'

# The top of the script says what it needs. TESTS may name some tests, or give pytest other arguments.
test-windows:
	tests/under-wine $(TESTS)

# Installs fsmap with one of the extras in pyproject.toml.
$(VENV)/has-%: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
