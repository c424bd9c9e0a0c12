PYTHON ?= python3
BIN := .venv/bin
# Tests and benchmarks start many processes, and none should have to compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

# Tests get their other tools from conda-forge, which has no promtool. CI leaves nothing out.
WITHOUT := $(if $(CI)$(shell command -v promtool),,--deselect tests/deploy/test_alerts.py)

.PHONY: demo test lint bench pins

demo: .venv/.installed
	$(BIN)/whoknows demo

test: .venv/.installed-dev
	@$(BIN)/python tests/web/chromium.py
	$(if $(WITHOUT),@echo "promtool is not on PATH; the alert rules are left untested.")
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile $(WITHOUT)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA is the folder of public data that benchmarks/datasets.py describes. ARGS may be `--only NAME`.
# Each peer and each earlier commit has a venv of its own, and `plain` is what a user installs.
VENVS := peers label-studio commit-acad406 commit-54ca601 plain
bench: .venv/.installed-dev $(VENVS:%=.venvs/%/.installed)
	$(BIN)/python -m benchmarks.speed $(DATA) $(if $(POSTGRES),--postgres $(POSTGRES)) $(ARGS)

.venvs/peers/.installed: benchmarks/peers.txt pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $< --editable .
	touch $@

.venvs/label-studio/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet label-studio==1.23.2
	touch $@

.venvs/commit-%/.installed:
	$(PYTHON) -m venv $(@D)
	git archive --prefix=source/ $* | tar -x -C $(@D)
	$(@D)/bin/pip install --quiet --constraint $(@D)/source/constraints.txt $(@D)/source
	touch $@

.venvs/plain/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt .
	touch $@

# Pins every dependency anew, for each platform and Python version.
pins: .venv/.installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate --output-file constraints.txt pyproject.toml

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed
