PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEMO := sample_site --base-url https://seeds.example --out build/demo --urls-per-part 7

.PHONY: demo test lint

demo: .venv/has-test
	$(BIN)/fsmap build $(DEMO)
	@cat build/demo/sitemap.xml
	@echo "Now edit sample_site/seeds/beans.html and run 'make demo' again: one part and its date will change."

test: .venv/has-test
	$(BIN)/pytest --numprocesses auto

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Installs fsmap with one of the extras in pyproject.toml.
.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
