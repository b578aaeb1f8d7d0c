PYTHON ?= python3
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
SECRET := $(PYTHON) -c 'import secrets; print(secrets.token_hex(24))'

.PHONY: help demo serve test lint client check-windows check-floors bench up down
.DELETE_ON_ERROR:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-13s %s\n", $$1, $$2}' Makefile

demo: .venv/installed ## train and forecast on the examples, over HTTP
	@$(BIN)/swarmcast demo

serve: .venv/installed ## run the service at http://127.0.0.1:8000
	@$(BIN)/swarmcast serve

test: .venv/installed-dev ## run the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -ra

lint: .venv/installed-dev ## check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

client: .venv/installed-dev ## write the client's types from the service's
	$(BIN)/python -m scripts.client_schemas

check-windows: .venv/installed-dev ## install and use it on Windows Python, under Wine
	.ci/windows

check-floors: ## run the tests on the lowest versions that pyproject.toml allows
	.ci/floors

bench: .venv/installed-dev ## measure speed beside the peers
	$(BIN)/python -m benchmarks

up: .env ## start the service on PostgreSQL and Redis, with Docker Compose
	$(COMPOSE) up --build --detach
	@echo "swarmcast is starting. Its key is SWARMCAST_API_KEYS in .env."

down: ## stop those containers; the data stays
	$(COMPOSE) down

.env:
	@umask 077 && for name in SWARMCAST_API_KEYS POSTGRES_PASSWORD REDIS_PASSWORD; do \
		secret=$$($(SECRET)) && echo "$$name=$$secret" || exit 1; \
	done > $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("swarmcast needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch .venv/installed $@
