PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEMO := sample_site --base-url https://seeds.example --out build/demo --urls-per-part 7

.PHONY: demo test lint clients generators bench test-lowest test-windows

demo: $(VENV)/has-test
	$(BIN)/fsmap build $(DEMO)
	@cat build/demo/sitemap.xml
	@echo "Now edit sample_site/seeds/beans.html and run 'make demo' again: one part and its date will change."

test: $(VENV)/has-test
	$(BIN)/pytest --numprocesses auto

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
	$(BIN)/pytest tests/generators -m '' -k '$(GENERATORS)'

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks $(BENCH)

test-lowest:
	uv venv --clear --python $(PYTHON) build/lowest
	uv pip install --python build/lowest --resolution lowest-direct --editable '.[test]'
	build/lowest/bin/pytest --numprocesses auto

# The top of the script says what it needs. TESTS may name some tests, or give pytest other arguments.
test-windows:
	tests/under-wine $(TESTS)

# Installs fsmap with one of the extras in pyproject.toml.
$(VENV)/has-%: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
