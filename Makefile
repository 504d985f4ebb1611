# Each target first installs what it needs and this machine lacks, and says so.

PREFIX ?= /usr/local
# Arguments for `make bench`, such as "cuda --rows G1,G4".
BENCH ?=
# Arguments for `make fuzz`: a parser or "all", and the seconds for each.
FUZZ ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
# With relative paths, the builds of the packaging tests find this one's objects in the cache.
export CCACHE_BASEDIR := $(CURDIR)

.PHONY: build demo test sanitize test-arm fuzz bench gpu-check lint reference docs install wheel clean
.NOTPARALLEL:

build:
	@scripts/setup.sh build
	@scripts/configure.sh dev
	cmake --build build

demo:
	@scripts/setup.sh build
	@scripts/configure.sh dev
	cmake --build build --target tamis_command
	@.venv/bin/python scripts/demo.py build/bin/tamis build/demo

test: build
	@scripts/setup.sh test wheel
	@scripts/later_pythons.sh
	ctest --test-dir build --output-on-failure --no-tests=error --parallel $$(nproc)
	TAMIS=build/bin/tamis PYTHONPATH=$(CURDIR)/build/python .venv/bin/python -m pytest

sanitize:
	@scripts/setup.sh build test sanitize
	scripts/sanitize.sh

test-arm:
	@scripts/setup.sh build arm
	cmake --preset arm --log-level=WARNING
	cmake --build build-arm --target tamis_cpu_tests tamis_operations_tests tamis_fourier_tests
	TAMIS_CASE_STRIDE=$${TAMIS_CASE_STRIDE:-19} ctest --test-dir build-arm --output-on-failure --no-tests=error \
	  --parallel $$(nproc) --tests-regex '^(cpu|operations|fourier)$$'

fuzz:
	@scripts/setup.sh build test sanitize
	cmake --preset asan --log-level=WARNING
	cmake --build build-asan --target tamis_command tamis_fuzz_files tamis_fuzz_words
	scripts/fuzz.sh build-asan $(FUZZ)

bench: build
	@scripts/setup.sh bench gpu
	scripts/bench.sh build $(BENCH)

gpu-check: build
	@scripts/setup.sh test bench gpu
	scripts/gpu-check.sh build

lint:
	@scripts/setup.sh build test bench lint
	@scripts/configure.sh dev
	cmake --build build --target tamis_python_functions
	scripts/lint.sh build

reference:
	@scripts/setup.sh build
	@scripts/configure.sh dev
	cmake --build build --target tamis_reference_page

docs:
	@scripts/setup.sh docs
	python scripts/make_site.py build/site

install:
	@scripts/setup.sh build
	@scripts/configure.sh release -DCMAKE_INSTALL_PREFIX="$(PREFIX)"
	cmake --build build-release
	@scripts/install.sh build-release "$(DESTDIR)$(PREFIX)"

wheel:
	@scripts/setup.sh build wheel
	python/wheel/build.sh dist

clean:
	rm -rf build build-cpu build-asan build-tsan build-arm build-release build-wheel build-wheel-cpu dist
