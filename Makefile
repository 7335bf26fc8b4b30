PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint lint-python lint-spa bundle constraints

run: .venv/.installed  ## Start Mixatlas and open it, signed in. ARGS="--port 9000" passes options.
	$(BIN)/mixatlas serve $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: lint-python lint-spa

lint-python: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-spa: frontend/node_modules/.package-lock.json
	cd frontend && npm run --silent lint && npm run --silent test

bundle: .venv/.installed frontend/node_modules/.package-lock.json  ## Rebuild API types and the SPA.
	$(BIN)/mixatlas openapi | (cd frontend && npm run --silent types)
	cd frontend && npm run --silent build

constraints:  ## Pin the newest version of every dependency. Needs uv.
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Mixatlas needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv || { rm -rf .venv; false; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Mixatlas into .venv"
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund --loglevel=error
