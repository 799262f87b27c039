# A thin front for CMake. Plain `make` and `make install` fetch nothing; the other targets first install the Debian or
# Ubuntu packages that they lack, and say which.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

# $(call configure,FOLDER,FLAGS), and so on. CMake's own make gets its jobs from --parallel, not from this one.
configure = cmake -S . -B $(1) $(2) $(CMAKE_FLAGS)
compile = MAKEFLAGS=--no-print-directory cmake --build $(1) --parallel $(JOBS) $(2)
run_tests = cd $(1) && MAKEFLAGS= ctest --output-on-failure --no-tests=error --parallel $(JOBS) $(2)
SANITIZE = -DRADDLE_SANITIZE=address,undefined
# Tests whose time goes into a driver's compiler, or into more arithmetic on paths that other tests take too.
UNSANITIZED = compile|^tuning_shipped.opencl|^large|^(bound|list_bounds|hard_inputs|cluster|product)[.](opencl|cpu.baseline)
ARM = -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/aarch64.cmake

.PHONY: all demo test test-faiss sanitize test-arm lint format install clean
.NOTPARALLEL:

all:
	$(call configure,$(BUILD))
	$(call compile,$(BUILD),--target raddle_cli raddle_blas raddle_clblast)

demo:
	@scripts/packages.sh build
	@scripts/packages.sh demo || true
	@$(MAKE) --no-print-directory all
	@scripts/demo.sh $(BUILD)

test:
	@scripts/packages.sh build test
	$(call configure,$(BUILD))
	$(call compile,$(BUILD))
	$(call run_tests,$(BUILD))

test-faiss:
	@scripts/packages.sh build python
	$(call configure,$(BUILD))
	$(call compile,$(BUILD),--target raddle)
	@tests/search/faiss/run.sh $(BUILD)

sanitize:
	@scripts/packages.sh build test
	$(call configure,$(BUILD)-sanitize,$(SANITIZE))
	$(call compile,$(BUILD)-sanitize)
	$(call run_tests,$(BUILD)-sanitize,--exclude-regex '$(UNSANITIZED)')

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
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-arm
