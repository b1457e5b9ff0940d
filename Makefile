PYTHON ?= python3
BIN = .venv/bin
OLDEST = .venv/oldest/bin/python
INSTALL = $(BIN)/python -m pip install --quiet --no-compile

# An edit to a kernel's file calls for a new build. Until then Numba compiles what has changed.
KERNELS = $(shell grep -rl --include='*.py' gaintree.compiler src)

# Each leans on a library's details.
OLDEST_TESTS = tests/test_catalogues.py tests/test_estimators.py tests/test_kernels.py \
	tests/cli/test_hand_over.py tests/cli/test_plot.py \
	tests/cli/test_table_commands.py tests/cluster/test_commands.py tests/data tests/export/test_sql.py tests/export/test_values.py \
	tests/reading/test_formats.py tests/reading/test_parquet_types.py tests/reading/test_types.py \
	tests/reading/test_workbooks.py tests/report/test_contents.py tests/tree/test_format2.py \
	tests/tree/test_storage.py tests/workflow/test_fit.py

.PHONY: demo test bounds oldest lint bench picture

demo: .venv/.package
	$(BIN)/gaintree fit examples/churn.csv
	$(BIN)/gaintree fit examples/lenses.csv --algorithm id3

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

bounds: .venv/.test
	GAINTREE_COMPILE=checked $(BIN)/pytest \
		tests/learn/test_exactness.py tests/learn/test_pruning.py tests/learn/test_raising.py \
		tests/learn/test_pitfalls.py tests/learn/test_monotone.py tests/tree/test_routing.py

# A wheel on the oldest libraries that it allows, and beside it an install with no C compiler.
oldest: .venv/.oldest .venv/.package
	$(OLDEST) -m pip install --quiet --no-deps .
	$(OLDEST) -m pytest --numprocesses 2 --dist worksteal tests/without_compiler.py $(OLDEST_TESTS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python benchmarks/fit.py
	$(BIN)/python benchmarks/predict.py
	$(BIN)/python benchmarks/costs.py
	$(BIN)/python benchmarks/segments.py
	$(BIN)/python benchmarks/edits.py
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python -m benchmarks.ranking

picture: .venv/.package
	$(BIN)/gaintree fit examples/lenses.csv --algorithm id3 -o .venv/lenses.json
	$(BIN)/gaintree plot .venv/lenses.json -o docs/images/lenses.svg
	$(BIN)/gaintree fit examples/churn.csv -o .venv/churn.json
	$(BIN)/gaintree plot .venv/churn.json -o docs/images/churn.svg

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"

.venv/.package: pyproject.toml $(KERNELS) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.test: pyproject.toml $(KERNELS) | $(BIN)/python
	$(INSTALL) --editable ".[cjk,dask,onnx]" --group test --group shap
	touch .venv/.package $@

.venv/.oldest: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(PYTHON) -m venv --clear .venv/oldest
	$(BIN)/python tools/oldest.py .venv/oldest
	PIP_CONSTRAINT= $(BIN)/python -m pip --python $(OLDEST) install --quiet --no-compile \
		--group test --requirement .venv/oldest/bounds.txt --constraint .venv/oldest/pins.txt
	touch $@

.venv/.lint .venv/.bench: .venv/.%: .venv/.package
	$(INSTALL) --group $*
	touch $@
