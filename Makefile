# Paths here are relative, so the project may lie in a folder with spaces in its name.
PYTHON ?= python3
BIN := .venv/bin
RUN := $(BIN)/python -m

.PHONY: setup demo test lint bench bench-scale test-kills test-sequences test-cluster picture envs constraints

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("gridmedal needs Python 3.11+: make PYTHON=python3.11 ...")'
	@$(PYTHON) -m venv .venv
	@echo "Installing into .venv, which takes a few minutes."
	@$(RUN) pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
	@echo "Done. Now: source .venv/bin/activate"

demo: setup
	$(RUN) snakemake all results/demo/report.html --configfile profiles/demo.yaml
	@echo "Practice data only. Open results/demo/report.html"

test: lint
	$(RUN) pytest --numprocesses 3 --dist worksteal

lint: setup
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(BIN)/lint-imports --no-logo
	$(RUN) snakefmt --check Snakefile rules
	$(RUN) snakemake --lint

# Settings: CUTIES=data RECIPE=name ROBOTS=folder ONLY=names. See docs/development.md.
bench: setup
	$(RUN) benchmarks.speed --cuties "$(CUTIES)" --recipe "$(RECIPE)" --robots "$(ROBOTS)" --only $(ONLY)

bench-scale: setup
	$(RUN) benchmarks.scale --cuties "$(CUTIES)" --only $(ONLY)

test-kills: setup
	GRIDMEDAL_KILLS=20 $(RUN) pytest tests/workflow/test_faults.py -k random_moments

test-sequences: setup
	GRIDMEDAL_SEQUENCES=1000 $(RUN) pytest --noconftest tests/cache/test_sequences.py

picture: setup
	$(BIN)/python docs/draw_rules.py

test-cluster: setup
	bash tests/cluster/run.sh

envs: setup
	$(BIN)/python envs/refresh.py

# Pin what is installed now. Upgrade packages in .venv first.
constraints: setup
	$(RUN) pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -viE '^(nvidia|triton|cuda)' > constraints.txt
