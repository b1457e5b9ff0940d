PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet

# An edit to a kernel's file calls for a new build. Until then Numba compiles what has changed.
KERNELS = $(shell grep -rl --include='*.py' gaintree.compiler src)

.PHONY: demo test bounds lint bench picture

demo: .venv/.package
	$(BIN)/gaintree fit examples/lenses.csv --algorithm id3

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

bounds: .venv/.test
	GAINTREE_COMPILE=checked $(BIN)/pytest \
		tests/learn/test_exactness.py tests/learn/test_pruning.py tests/learn/test_raising.py \
		tests/learn/test_pitfalls.py tests/tree/test_routing.py

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python benchmarks/fit.py
	$(BIN)/python benchmarks/predict.py
	$(BIN)/python benchmarks/costs.py
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python -m benchmarks.ranking

picture: .venv/.package
	$(BIN)/gaintree fit examples/lenses.csv --algorithm id3 -o .venv/lenses.json
	$(BIN)/gaintree plot .venv/lenses.json -o docs/images/lenses.svg

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"

.venv/.package: pyproject.toml $(KERNELS) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.test: pyproject.toml $(KERNELS) | $(BIN)/python
	$(INSTALL) --editable ".[cjk,dask,onnx]" --group test
	touch $@

.venv/.lint .venv/.bench: .venv/.%: .venv/.package
	$(INSTALL) --group $*
	touch $@
