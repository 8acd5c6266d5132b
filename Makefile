# Shortcuts around CMake. Each target first makes the environment in .conda/ if it is missing.
# With CUDA=1 they use .conda-cuda/ and build-cuda/ instead, with pip's PyTorch and the nvcc on the path.
SUFFIX := $(if $(CUDA),-cuda)
ENV ?= $(CURDIR)/.conda$(SUFFIX)
BUILD ?= build$(SUFFIX)
JOBS ?= $(shell nproc)
export PATH := $(ENV)/bin:$(PATH)
export COCKTAIL_BUILD := $(abspath $(BUILD))
# Open MPI refuses to start as root, as in containers, without these.
export OMPI_ALLOW_RUN_AS_ROOT := 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM := 1

CXX_FILES = $(shell find src tests -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')

.PHONY: build build-tests demo test test-cluster bench lint format

build: $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS) --target cocktail

build-tests: $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS)

demo: build
	mpirun -n 1 $(BUILD)/cocktail run sweeps/demo.yaml --out results-demo
	@cocktail-report results-demo/results.h5 --out results-demo/report

test: build-tests
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error
	python -m pytest -q

# Slow tests with real faults. They need root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-cluster: build
	python -m pytest -q -m cluster

# Runs every benchmark, or those named: make bench ONLY="training evaluation"
bench: build-tests
	PYTHONPATH=tests:analysis python -m benchmarks $(ONLY)

lint: $(BUILD)/build.ninja
	clang-format --dry-run --Werror $(CXX_FILES)
	ruff check
	ruff format --check
	mypy --strict analysis/cocktail_analysis
	run-clang-tidy -quiet -extra-arg=-isystem$(ENV)/include -p $(BUILD) -j $(JOBS) '$(CURDIR)/(src|tests)/.*\.cpp$$'

format: $(ENV)/.ready
	clang-format -i $(CXX_FILES)
	ruff check --fix-only
	ruff format

$(BUILD)/build.ninja: | $(ENV)/.ready
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
	  -DCMAKE_PREFIX_PATH="$(ENV);$(ENV)/lib/python3.12/site-packages/torch" \
	  -DCMAKE_C_COMPILER=$(ENV)/bin/cc -DCMAKE_CXX_COMPILER=$(ENV)/bin/c++

$(ENV)/.ready: environment.yml analysis/pyproject.toml
ifdef CUDA
	mkdir -p $(BUILD)
	grep -v torch= environment.yml > $(BUILD)/environment.yml
	scripts/make_environment.sh $(ENV) $(BUILD)/environment.yml
	$(ENV)/bin/python -m pip install --quiet torch==2.11.0
else
	scripts/make_environment.sh $(ENV) environment.yml
endif
	$(ENV)/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable analysis
	touch $@
