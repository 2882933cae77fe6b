PYTHON ?= python3
VENV ?= .venv
PORT ?= 5006
PEERS ?= .venv-peers
LOWEST ?= .venv-lowest
BIN := $(VENV)/bin
INSTALL = $(@D)/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: serve test test-lowest lint chromium benchmark scorecard

serve: $(VENV)/.serve
	$(BIN)/infocore serve --port $(PORT)

test: lint chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-lowest: $(LOWEST)/.lowest chromium
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chromium:
	@sh .ci/ensure-chromium

benchmark: $(PEERS)/.peers
	$(PEERS)/bin/python -m benchmarks.speed --write

scorecard: $(PEERS)/.peers
	$(PEERS)/bin/python -m benchmarks.scorecard --write

$(BIN)/python $(PEERS)/bin/python $(LOWEST)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "infocore needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(@:/bin/python=)

$(VENV)/.serve: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing infocore into $(VENV). The first time takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[test]'
	@touch $@ $(VENV)/.serve

$(PEERS)/.peers: pyproject.toml constraints.txt | $(PEERS)/bin/python
	$(INSTALL) --editable '.[peers]'
	@touch $@

$(LOWEST)/.lowest: pyproject.toml | $(LOWEST)/bin/python
	grep -o '"[A-Za-z][^"]*>=[^"]*"' pyproject.toml | sed 's/"//g; s/\[.*\]//; s/>=/==/' > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/lowest.txt --editable '.[test]'
	@touch $@
