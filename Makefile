# A thin front for CMake. Plain `make` and `make install` fetch nothing; the other targets first install the Debian or
# Ubuntu packages that they lack, and say which.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
TEST_SECONDS ?= 900

# $(call configure,FOLDER,FLAGS), and so on. CMake's own make gets its jobs from --parallel, not from this one.
configure = cmake -S . -B $(1) $(2) $(CMAKE_FLAGS)
compile = MAKEFLAGS=--no-print-directory cmake --build $(1) --parallel $(JOBS) $(2)
run_tests = cd $(1) && MAKEFLAGS= ctest --output-on-failure --no-tests=error --timeout $(TEST_SECONDS) --parallel $(JOBS) $(2)
SANITIZE = -DRADDLE_SANITIZE=address,undefined,float-cast-overflow
# Tests whose time goes into a driver's compiler, or into more arithmetic on paths that other tests take too.
SLOW_TO_COMPILE = compile|strict_opencl|^(atomics|litmus|tuning_shipped|bound|list_bounds|hard_inputs|cluster|product|faults_.*|index_.*|graph_(walks|changes))[.]opencl
REPEATING = ^large|[.]cpu[.]baseline|^(bound|list_bounds|choose|streaming|tuning_shipped)[.]cpu|^cli[.](pieces|terminal)
UNSANITIZED = $(SLOW_TO_COMPILE)|$(REPEATING)
FUZZ = -DCMAKE_C_COMPILER=clang -DRADDLE_SANITIZE=address,undefined,fuzzer-no-link
FUZZ_SECONDS ?= 10
THREADED = base changes graph_random index_sharing saved threads
ARM = -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/aarch64.cmake

.PHONY: all demo test test-torch test-install wheel test-amdgpu sanitize sanitize-cuda test-threads fuzz test-arm lint format install clean
.NOTPARALLEL:

all:
	$(call configure,$(BUILD))
	$(call compile,$(BUILD),--target raddle_cli raddle_blas raddle_clblast raddle_mpi_if_found)

demo:
	@scripts/packages.sh build
	@scripts/packages.sh demo || true
	@$(MAKE) --no-print-directory all
	@scripts/demo.sh $(BUILD)

test:
	@scripts/packages.sh build test python
	$(call configure,$(BUILD))
	$(call compile,$(BUILD))
	$(call run_tests,$(BUILD))
	@tests/python/run.sh $(BUILD) usual tests/python tests/search/faiss

test-torch:
	@scripts/packages.sh build test python
	$(call configure,$(BUILD))
	$(call compile,$(BUILD),--target raddle)
	@tests/python/run.sh $(BUILD) torch tests/python/test_libraries.py tests/python/test_examples.py

wheel:
	@scripts/packages.sh build python
	@scripts/wheel.sh $(BUILD)

test-install:
	@scripts/packages.sh build python install
	@tests/python/install.sh $(BUILD)

test-amdgpu:
	@scripts/packages.sh build test amdgpu
	$(call configure,$(BUILD))
	$(call compile,$(BUILD),--target test_amdgpu_audit test_amdgpu_link)
	$(call run_tests,$(BUILD),--build-config amdgpu --tests-regex '^amdgpu')

sanitize:
	@scripts/packages.sh build test
	$(call configure,$(BUILD)-sanitize,$(SANITIZE))
	$(call compile,$(BUILD)-sanitize)
	$(call run_tests,$(BUILD)-sanitize,--exclude-regex '$(UNSANITIZED)')

sanitize-cuda:
	@scripts/packages.sh build test
	$(call configure,$(BUILD))
	$(call compile,$(BUILD))
	@tests/sanitize_cuda.sh $(BUILD)

test-threads:
	@scripts/packages.sh build test
	$(call configure,$(BUILD)-threads,-DRADDLE_SANITIZE=thread)
	$(call compile,$(BUILD)-threads,--target $(THREADED:%=test_%))
	$(call run_tests,$(BUILD)-threads,--label-regex threads)

fuzz:
	@scripts/packages.sh build test fuzz
	$(call configure,$(BUILD)-fuzz,$(FUZZ))
	$(call compile,$(BUILD)-fuzz,--target test_fuzzer)
	@JOBS=$(JOBS) tests/fuzz/run.sh $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-arm:
	@scripts/packages.sh build arm
	$(call configure,$(BUILD)-arm,$(ARM))
	$(call compile,$(BUILD)-arm)
	$(call run_tests,$(BUILD)-arm,--label-regex arm)

lint:
	@scripts/packages.sh build test arm lint
	$(call configure,$(BUILD))
	$(call compile,$(BUILD))
	$(call configure,$(BUILD)-arm,$(ARM))
	$(call compile,$(BUILD)-arm)
	@JOBS=$(JOBS) scripts/lint.sh check $(BUILD) $(BUILD)-arm

format:
	@scripts/packages.sh lint
	@scripts/lint.sh format $(BUILD)

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-threads $(BUILD)-fuzz $(BUILD)-arm
