PYTHON ?= python3
BIN := .venv/bin
BARE := .venv/bare
INSTALL := $(BIN)/uv pip install --quiet --python
LOCKED := --constraint requirements.lock
PYTEST := $(BIN)/pytest -q -n auto
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
SUITE := legacy_tests pir_tests

# "cuda12" or "cuda13" wherever nvidia-smi answers.
CUDA := $(shell nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9]*\).*/cuda\1/p')
FOR_THE_SUITE := $(LOCKED) --editable ".[test$(CUDA:%=,%)]"

# Without bytecode, each worker would compile pytest, Hypothesis and the tests again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: dashboard test help pir upstream generated lint installs mutants browser-test fuzz scan \
	peers models conversions search catalogue recordings bench lowest lock wheels gpu-check gpu-bench

.PRECIOUS: .peers/%/installed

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

## This list.
help:
	@awk '/^## / { about = substr($$0, 4) } \
		/^[a-z-]+:/ && about { printf "%-13s %s\n", substr($$1, 1, length($$1) - 1), about; about = "" }' Makefile

## Plants migration bugs one at a time, and reports which the tests catch.
mutants: .venv/suite
	$(BIN)/python -m tools.mutants --results results/mutants.json

## Every test that runs PIR, ending with a table of ops by route and place.
pir: .venv/suite
	$(PYTEST) -k pir $(SUITE)

## What CI runs. Only the tests that need CuPy have more than `make dashboard` installs.
test:
	$(MAKE) -j2 lint installs
	$(BIN)/coverage erase
	$(BARE)/bin/coverage run $(BARE)/bin/pytest -q -n auto -m "not needs_cupy" \
		--migration-results .pytest_cache/bare.json
	MINIGRAPH_TESTS_NEED_CUPY=1 $(BIN)/coverage run -m pytest -q -n auto -m needs_cupy tests/gpu
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report
	$(BIN)/minigraph dashboard .pytest_cache/bare.json --fail-under 100
	$(REHEARSE) PASS=plain TESTS="legacy_tests -k 'pir and not translated'"
	$(REHEARSE) PASS=tuned TESTS="legacy_tests -k 'not pir'"

# Every case, but not on every route: the routes share their kernels, and the CPU has compared them.
REHEARSE = $(MAKE) gpu-check PLACE=standin PYTHON=$(BIN)/python RESULTS=.pytest_cache

installs: $(BARE)/installed
	tools/check_install.sh $(BIN)/uv

## ruff, the generated files, mypy and the layers.
lint: .venv/checks
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python -m tools.generate --check
	$(BIN)/mypy
	$(BIN)/lint-imports

## Rewrites the stubs, the docs' tables and the schema snapshot from the ops' declarations.
generated: .venv/checks
	$(BIN)/python -m tools.generate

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

## The tests in PADDLE, a checkout, of the ops that we have; then each failure in real Paddle.
upstream: .venv/upstream .peers/3.3.1/for-tests
	$(if $(PADDLE),,$(error name a checkout of Paddle: make upstream PADDLE=path/to/checkout))
	$(BIN)/python -m tools.upstream "$(PADDLE)" --paddle .peers/3.3.1/bin/python \
		--results results/upstream.json

IN_SUBJECTS = $(PYTEST) -m subject legacy_tests $(foreach peer,$(1),--subject .peers/$(peer)/bin/python)

## The op suite in Paddle 2.6.2, 3.0.0 and 3.3.1; then the API's calls and the histories' examples.
peers: .venv/suite $(foreach peer,2.6.2 3.0.0 3.3.1,.peers/$(peer)/installed)
	$(call IN_SUBJECTS,2.6.2 3.0.0 3.3.1) --migration-results results/subjects.json
	$(BIN)/python -m tools.peers --symptoms results/subjects.json
	$(BIN)/python -m tools.peers

## Drawn cases of every op, in Paddle 2.6.2 and 3.3.1. SEED=1 draws others.
search: .venv/suite .peers/2.6.2/installed .peers/3.3.1/installed
	$(BIN)/python -m tools.search $(if $(SEED),--seed $(SEED))

## Random programs that Paddle builds, converted, and run in the target's Executor and predictor.
conversions: .venv/suite $(foreach peer,2.6.2 3.0.0 3.3.1,.peers/$(peer)/installed)
	$(BIN)/python -m tools.conversions

CLIENTS := openvino paddlelite paddle2onnx paddle2onnx-1

## Real models through every command and every client, and each op's saved form in Paddle.
models: .venv/suite $(foreach peer,2.6.2 3.0.0 3.1.1 3.2.2 3.3.1 $(CLIENTS),.peers/$(peer)/installed)
	$(BIN)/python -m tools.models
	$(BIN)/python -m tools.models.flows
	$(BIN)/python -m tools.models.exports
	$(BIN)/python -m tools.models.zoo
	$(call IN_SUBJECTS,3.1.1 3.2.2)
	$(BIN)/python -m tools.peers --releases

## Rewrites the catalogue of Paddle's ops from its releases. It needs g++.
catalogue: .venv/suite $(foreach peer,2.6.2 3.0.0 3.1.1 3.2.2 3.3.1,.peers/$(peer)/installed)
	$(BIN)/python -m tools.catalogue

## Rewrites tests/samples/releases: files that each release of Paddle saves from our cases.
recordings: .venv/suite $(foreach peer,2.6.2 3.0.0 3.1.1 3.2.2 3.3.1,.peers/$(peer)/installed)
	$(BIN)/python -m tools.recordings

## Our time and memory beside Paddle's and our last release's, in one run. PADDLE names a checkout.
bench: .venv/upstream .peers/2.6.2/installed .peers/3.3.1/for-tests .peers/4afb13a/installed
	$(BIN)/python -m tools.bench $(if $(PADDLE),--checkout "$(PADDLE)")

## The tests, on the lowest version of each dependency that pyproject.toml allows.
lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(INSTALL) .venv/lowest --resolution lowest-direct --editable ".[test]"
	.venv/lowest/bin/pytest -q -n auto

## Pins the newest versions in requirements.lock, which every other target installs.
lock: | $(BIN)/uv
	echo uv | $(BIN)/uv pip compile --quiet --upgrade --universal --no-header --no-annotate \
		$(addprefix --extra ,upstream lint nvrtc browser) -o requirements.lock pyproject.toml -

## What a GPU machine without a network may lack, unpacked, to copy there with the checkout.
GPU_PYTHON := 3.12
GPU_PLATFORM := x86_64-manylinux_2_28
wheels: | $(BIN)/uv
	rm -rf .wheels
	for package in msgspec parameterized; do \
		$(INSTALL) $(BIN)/python --python-version $(GPU_PYTHON) --python-platform $(GPU_PLATFORM) \
			--only-binary :all: --link-mode copy --target .wheels/$$package $$package || exit; \
	done

# These two install nothing, so that they work offline. PLACE=standin rehearses them.
PLACE := gpu
PASS := plain tuned
RESULTS := results
TESTS :=
IS_PYTHON_GIVEN := $(filter-out file,$(origin PYTHON))
OFFLINE = tools/offline.sh $(if $(IS_PYTHON_GIVEN),$(PYTHON),$(or $(wildcard $(BIN)/python),$(PYTHON)))
ONE_OF = $(if $(filter-out $(2),$(or $($(1)),nothing)),$(error $(1) must be one of: $(2)))

# No plugin but these: the machine's others may warn, as pytest-benchmark does, and that is an error.
CHECK = PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 MINIGRAPH_TESTS_NEED_CUPY=1 $(OFFLINE) -m pytest \
	-p xdist.plugin -p pytest_timeout -p pytest_minigraph -p tools.failures_at_once \
	-q -rfEs --tb short -n auto --maxprocesses 8 --place $(PLACE)
CHECK_plain = MINIGRAPH_GPU_TUNED=0 $(CHECK) \
	--migration-results $(RESULTS)/$(PLACE).json $(or $(TESTS),tests/gpu $(SUITE))
CHECK_tuned = MINIGRAPH_GPU_TUNED=1 $(CHECK) \
	--migration-results $(RESULTS)/$(PLACE)-tuned.json $(or $(TESTS),$(SUITE))

## The suite, or TESTS, on a real GPU: plain and then tuned, or one PASS. Each runs if the other fails.
gpu-check:
	@$(call ONE_OF,PLACE,gpu standin)$(call ONE_OF,PASS,plain tuned)status=0; \
	$(foreach pass,$(PASS),echo "The $(pass) pass, on the $(PLACE)"; $(CHECK_$(pass)) || status=1;) \
	exit $$status

## The GPU's kernels beside a memcpy on the device and, if it is installed, beside PyTorch.
gpu-bench:
	@$(OFFLINE) -m tools.bench.gpu --place $(PLACE)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check $(LOCKED) uv

.venv/suite: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) .venv $(FOR_THE_SUITE)
	touch $@

$(BARE)/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) $(FOR_THE_SUITE)
	touch $@

.venv/checks: .venv/suite
	$(INSTALL) .venv $(LOCKED) --editable ".[lint,$(or $(CUDA),nvrtc)]"
	touch $@

.venv/browser: .venv/suite
	$(INSTALL) .venv $(LOCKED) --editable ".[browser]"
	touch $@

.venv/upstream: .venv/suite
	$(INSTALL) .venv $(LOCKED) --editable ".[upstream]"
	touch $@

.peers/%/for-tests: .peers/%/installed
	$(INSTALL) $(@D) parameterized scipy
	touch $@

.peers/4afb13a/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	mkdir -p $(@D)/source
	git archive 4afb13a | tar -x -C $(@D)/source
	$(INSTALL) $(@D) $(LOCKED) --editable "$(@D)/source[test]"
	touch $@

# Without its dependencies, since one of them is its telemetry.
.peers/openvino/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) --no-deps openvino numpy packaging
	touch $@

# It has no wheel for a later Python.
.peers/paddlelite/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python 3.9 $(@D)
	$(INSTALL) $(@D) paddlelite==2.13rc0 "numpy<2"
	touch $@

# Release 1 reads a .pdmodel, and release 2 a .json.
.peers/paddle2onnx-1/installed: NEEDS := paddle2onnx==1.3.1 paddlepaddle==2.6.2 "numpy<2"
.peers/paddle2onnx/installed: NEEDS := paddle2onnx==2.1.0 paddlepaddle==3.3.1
.peers/paddle2onnx/installed .peers/paddle2onnx-1/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) $(NEEDS) onnxruntime packaging setuptools
	touch $@

.peers/2.6.2/installed: NEEDS := "numpy<2"
.peers/%/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(INSTALL) $(@D) paddlepaddle==$* setuptools $(NEEDS)
	touch $@
