# Shortcuts around CMake. Each target first makes the environment in .conda/ if it is missing.
# With CUDA=1 they use .conda-cuda/ and build-cuda/ instead, with pip's PyTorch and the nvcc on the path.
SUFFIX := $(if $(CUDA),-cuda)
ENV ?= $(CURDIR)/.conda$(SUFFIX)
BUILD ?= build$(SUFFIX)
MPICH := $(CURDIR)/.conda-mpich
JOBS ?= $(shell nproc)
PREFIX ?= $(HOME)/.local
FUZZ_SECONDS ?= 60
export PATH := $(ENV)/bin:$(PATH)
export COCKTAIL_BUILD := $(abspath $(BUILD))
# Open MPI refuses to start as root, as in containers, without these.
export OMPI_ALLOW_RUN_AS_ROOT := 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM := 1

CXX_FILES = $(shell find src tests -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')

CONFIGURE = cmake -S . -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_C_COMPILER=$(ENV)/bin/cc \
  -DCMAKE_PREFIX_PATH="$(ENV);$(ENV)/lib/python3.12/site-packages/torch"

.PHONY: build build-tests demo install package test test-cluster test-install golden fuzz bench lint format

build: $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS) --target cocktail

build-tests: $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS)

demo: build
	mpirun -n 1 $(BUILD)/cocktail run sweeps/demo.yaml --out results-demo
	@cocktail-report results-demo/results.h5 --out results-demo/report

# The installed programs go on using the environment's libraries and Python.
install: build
	cmake --install $(BUILD) --prefix $(PREFIX)

# Builds the conda package into build-package/, and tries the demo with it.
package:
	scripts/make_environment.sh $(CURDIR)/.conda-package recipe/environment.yml
	.conda-package/bin/rattler-build build --recipe recipe --channel conda-forge --output-dir build-package

test: build-tests
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error
	python -m pytest -q

# Slow tests with real faults. They need root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-cluster: build $(BUILD)-mpich/build.ninja
	cmake --build $(BUILD)-mpich -j $(JOBS) --target cocktail
	python -m pytest -q -m cluster

# Installs from a clone of the last commit, then runs the whole demo and plans each shipped sweep from there.
test-install: $(ENV)/.ready
	python -m pytest -q -m install

# Rewrites the pinned results, after a change that is meant.
golden: build
	PYTHONPATH=tests python tests/golden/test_golden.py

# Fuzzes every parser, or those named: make fuzz ONLY="sweep audio"
fuzz: $(ENV)/.ready
	$(CONFIGURE) -B build-fuzz -DCMAKE_CXX_COMPILER=$(ENV)/bin/clang++-22 -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1" \
	  -DCMAKE_CXX_FLAGS="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
	cmake --build build-fuzz -j $(JOBS) --target fuzzer
	tests/fuzz/run.sh build-fuzz $(FUZZ_SECONDS) $(ONLY)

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
	$(CONFIGURE) -B $(BUILD) -DCMAKE_CXX_COMPILER=$(ENV)/bin/c++

$(BUILD)-mpich/build.ninja: | $(ENV)/.ready
	scripts/make_environment.sh $(MPICH) tests/cluster/mpich.yml
	$(CONFIGURE) -B $(BUILD)-mpich -DCMAKE_CXX_COMPILER=$(ENV)/bin/c++ -DBUILD_TESTING=OFF \
	  -DMPI_C_COMPILER=$(MPICH)/bin/mpicc -DMPI_mpi_LIBRARY=$(MPICH)/lib/libmpi.so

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
