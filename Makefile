PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DEMO_URL := https://statistics.marovia.example/

.PHONY: demo dev test lint format

demo: $(VENV)/.installed
	$(BIN)/python fixtures/demo/build.py
	$(BIN)/scrapy crawl site -a mirror=fixtures/demo/site -a url=$(DEMO_URL)
	$(BIN)/warehouse sql "select * exclude (confidence) from population order by source.url, id limit 5"
	@echo
	$(BIN)/warehouse trace $$($(BIN)/warehouse sql "select min(id) from population" --format csv | tail -n 1)

dev: $(VENV)/.dev-installed

test: dev
	@$(BIN)/python -m compileall -q warehouse_crawler plugins  # the tests start many processes
	$(BIN)/pytest -q -n auto --dist worksteal

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

format: dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

$(VENV)/.dev-installed: pyproject.toml plugins/theorems/pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]" -e plugins/theorems
	@touch $@ $(VENV)/.installed
