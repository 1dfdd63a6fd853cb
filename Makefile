PYTHON ?= python3
BIN := .venv/bin
DEMO_URL := https://statistics.marovia.example/

.PHONY: demo test lint format

demo: .venv/.installed
	$(BIN)/python fixtures/demo/build.py
	$(BIN)/scrapy crawl site -a mirror=fixtures/demo/site -a url=$(DEMO_URL)
	$(BIN)/warehouse sql "select * exclude (confidence) from population order by source.url, id limit 5"
	@echo
	$(BIN)/warehouse trace $$($(BIN)/warehouse sql "select min(id) from population" --format csv | tail -n 1)

test: .venv/.dev-installed
	@$(BIN)/python -m compileall -q warehouse_crawler  # the tests start many processes
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev-installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/.dev-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	@touch $@ .venv/.installed
