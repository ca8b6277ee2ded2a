# Needs Python 3.11+ and make. Each target installs the Python packages that it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q
WHEEL_VENV := .cache/wheel-venv
SOURCES := setup.py $(shell find patches pirlib pipelines -type f -not -name '*.pyc')
ALL_EXTRAS := gcp,aws,yaml,test,dev
# pip compiles no bytecode for an editable install, and Python may be set to write none.
install = $(BIN)/pip install -q -e '$(1)' && $(BIN)/python -m compileall -q patches pirlib pipelines

.PHONY: install demo test lint docs test-lowest-beam test-paddle test-stores test-browser test-installed test-flink benchmark

install: .venv/.installed

demo: install
	$(BIN)/pirfleet convert tests/corpus/3.0.0 out/demo --include 'model_*' --to 3.3.1 --report out/demo-report
	$(BIN)/pirfleet convert tests/demo out/demo-legacy --to 3.3.1 --report out/demo-legacy-report

test: .venv/.installed-test
	$(PYTEST) -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo
	$(BIN)/pirfleet patch check

docs: install
	$(BIN)/python docs/generate.py

# Installs Paddle 2.6.2, 3.0.0, 3.3.1, OpenVINO, and 3.2.2 with paddle2onnx, each in an environment of its own.
# `make test` has the newest Beam. This puts the lowest that setup.py allows in front of it.
test-lowest-beam: .venv/.installed-test
	$(BIN)/pip install -q --upgrade --no-deps --target .cache/lowest-beam apache-beam==2.78.0
	PYTHONPATH=$(CURDIR)/.cache/lowest-beam $(PYTEST) -n auto tests/pipelines

test-paddle: .venv/.installed-dev
	$(PYTEST) -n auto tests/paddle

test-stores: .venv/.installed-dev
	$(PYTEST) -n auto tests/stores

# Needs chromium on PATH.
test-browser: .venv/.installed-dev
	$(PYTEST) tests/browser

test-installed: .venv/.installed-dev $(WHEEL_VENV)/.installed
	$(PYTEST) tests/installed

# Needs Linux, Java 17, mvn, unshare and ip. Everything runs in a network namespace that has only loopback.
test-flink: .venv/.installed-dev $(WHEEL_VENV)/.installed .cache/flink/.fetched
	unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user) sh -c 'ip link set lo up && $(PYTEST) tests/flink'

benchmark: .venv/.installed-test
	$(BIN)/python -m tests.benchmarks.run $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: setup.py | $(BIN)/pip
	$(call install,.)
	touch $@

.venv/.installed-test: setup.py | $(BIN)/pip
	$(call install,.[test])
	touch $@ .venv/.installed

.venv/.installed-dev: setup.py | $(BIN)/pip
	$(call install,.[$(ALL_EXTRAS)])
	touch $@ .venv/.installed .venv/.installed-test

$(WHEEL_VENV)/.installed: $(SOURCES) | .venv/.installed-dev
	rm -rf build dist
	$(BIN)/python -m build --wheel . >/dev/null
	$(PYTHON) -m venv $(WHEEL_VENV)
	$(WHEEL_VENV)/bin/pip install -q dist/*.whl
	$(WHEEL_VENV)/bin/pip install -q --force-reinstall --no-deps dist/*.whl
	touch $@

.cache/flink/.fetched: tests/flink/pom.xml
	rm -rf $(@D)
	mvn -B -q -f $< dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=$(CURDIR)/$(@D)
	touch $@
