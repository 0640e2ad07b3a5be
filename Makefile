PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python
PYTEST := $(BIN)/pytest -q -n auto
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
SUITE := legacy_tests pir_tests

# "cuda12" or "cuda13" wherever nvidia-smi answers.
CUDA := $(shell nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9]*\).*/cuda\1/p')

# Without bytecode, each worker would compile pytest, Hypothesis and the tests again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: dashboard browser-test mutants pir test lint fuzz scan peers models bench wheels gpu-check gpu-bench

## The op suite under coverage, and the page, which is written even if a test fails.
dashboard: .venv/suite
	rm -f results/local.json
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -q -n auto --migration-results results/local.json $(SUITE); \
	status=$$?; \
	$(BIN)/coverage combine --quiet && \
	$(BIN)/coverage json --quiet --fail-under 0 -o results/coverage.out && \
	$(BIN)/minigraph dashboard results/*.json --coverage results/coverage.out \
		--html results/dashboard.html && \
	echo "The page is results/dashboard.html" && exit $$status

## Plants migration bugs one at a time, and reports which the tests catch.
mutants: .venv/suite
	$(BIN)/python -m tools.mutants --results results/mutants.json

## Every test that runs PIR, ending with a table of ops by route and place.
pir: .venv/suite
	$(PYTEST) -k pir $(SUITE)

## What CI runs.
test: lint
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -q -n auto --migration-results .pytest_cache/results.json
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report
	$(BIN)/minigraph dashboard .pytest_cache/results.json --fail-under 100
	$(PYTEST) --place standin legacy_tests
	MINIGRAPH_GPU_TUNED=1 $(PYTEST) --place standin legacy_tests
	tools/check_install.sh $(BIN)/uv

lint: .venv/checks
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

## The page in Chromium, with screenshots in results/screenshots. CHROMIUM may name another build.
browser-test: .venv/browser
	command -v "$${CHROMIUM:-chromium}" || { $(SUDO) apt-get update -qq && \
		$(SUDO) apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core; }
	$(BIN)/pytest -q tests/dashboard/page_in_chromium.py

## A hundred times the random graphs and damaged files of `make test`, in about half an hour.
fuzz: .venv/suite
	$(PYTEST) --hypothesis-profile thorough --timeout 0 pir_tests/test_random_graphs.py \
		tests/models/test_bad_files.py

## A hundred times the programs that `make test` draws in each scan.
scan: .venv/suite
	$(PYTEST) --scan-scale 100 --timeout 3600 -k Scan pir_tests

## The same cases on real Paddle and on minigraph.
peers: .venv/suite .peers/2.6.2/installed .peers/3.3.1/installed
	$(BIN)/python -m tools.peers

## Real models through every command, and each op's saved form, against Paddle and OpenVINO.
models: .venv/suite $(foreach peer,2.6.2 3.0.0 3.1.1 3.2.2 3.3.1 openvino,.peers/$(peer)/installed)
	$(BIN)/python -m tools.models
	$(BIN)/python -m tools.models.flows
	$(BIN)/python -m tools.models.every_op

## Our times beside Paddle's and NumPy's, in one run.
bench: .venv/suite .peers/2.6.2/installed .peers/3.3.1/installed
	$(BIN)/python -m tools.bench

## What a GPU machine without a network may lack, to copy there with the checkout.
wheels: .venv/suite
	$(BIN)/pip download --quiet --no-deps --only-binary :all: --dest .wheels parameterized

# These two install nothing, so that they work offline.
OFFLINE = PYTHONPATH="$$PWD$$(printf ":$$PWD/%s" .wheels/*.whl)" \
	$(firstword $(wildcard $(BIN)/python) $(PYTHON))
ON_GPU = $(OFFLINE) -m pytest -q -n auto --maxprocesses 8 -p minigraph.testing.plugin --place gpu

## The suite on a real GPU, plain and then tuned. Each runs even if the other fails.
gpu-check:
	MINIGRAPH_GPU_TUNED=0 $(ON_GPU) --migration-results results/gpu.json $(SUITE) tests/gpu; \
	status=$$?; \
	MINIGRAPH_GPU_TUNED=1 $(ON_GPU) --migration-results results/gpu-tuned.json $(SUITE) && exit $$status

## The GPU's kernels beside a copy on the device and, if it is installed, beside PyTorch.
gpu-bench:
	$(OFFLINE) -m tools.bench.gpu

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/suite: pyproject.toml | $(BIN)/uv
	$(INSTALL) .venv --editable ".[test$(CUDA:%=,%)]"
	touch $@

.venv/checks: .venv/suite
	$(INSTALL) .venv --editable ".[lint,$(or $(CUDA),nvrtc)]"
	touch $@

.venv/browser: .venv/suite
	$(INSTALL) .venv --editable ".[browser]"
	touch $@

# Without its dependencies, since one of them is its telemetry.
.peers/openvino/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) --no-deps openvino numpy packaging
	touch $@

.peers/2.6.2/installed: NEEDS := "numpy<2"
.peers/%/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) paddlepaddle==$* setuptools $(NEEDS)
	touch $@
