# Every target installs what it needs: tools into .tools/, outputs into build/ and target/.
# The files in make/ add their own prerequisites to the targets named here.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build demo demo-inputs test before-tests test-inputs lint lint-rust lint-shell demo-command cli rust clean

# Cargo and Verilator choose their own numbers of jobs.
unexport MAKEFLAGS MFLAGS

SKIP_OUTSIDE := $(if $(SCOTOPIC_VECTORS),,--skip outside::)

# $(call described,TABLE,KEY) is a value of boards.toml.
described = $(shell sed -n '/^\[$(1)\]/,/^\[/s/^$(2) = "*\([^"]*\).*/\1/p' boards.toml)
CONFIGS := $(shell sed -n 's/^\[configs\.\(.*\)\]$$/\1/p' boards.toml)
board_of = $(call described,configs.$(1),board)
BOARD_CONFIGS := $(strip $(foreach config,$(CONFIGS),$(if $(call board_of,$(config)),$(config))))
DEFAULT_CONFIG := $(call described,default,config)
chip_of = $(call described,boards.$(or $(call board_of,$(1)),$(call board_of,$(DEFAULT_CONFIG))),chip)
CHIPS := $(shell sed -n 's/^\[chips\.\([^.]*\)\]$$/\1/p' boards.toml)
# The rtl engine is built for each configuration of the default one's board, and for the other chip's first.
EMULATED_CONFIGS := zedboard $(strip \
	$(foreach config,$(CONFIGS),$(if $(filter $(call board_of,$(DEFAULT_CONFIG)),$(call board_of,$(config))),$(config))))

# `make demo`, `make bitstream` and `make image` take another.
CONFIG := $(DEFAULT_CONFIG)
CHIP := $(call chip_of,$(CONFIG))

include $(sort $(wildcard make/*.mk))

# Leaves target/release/scotopic, ready for both engines.
build: cli

cli: rust
	scripts/setup-debian.sh libgmp-dev
	cargo build --release --locked --workspace $(CARGO_TARGETS)

# The tests' libraries turn on more features of the command's, so building the two apart would compile most of them twice.
before-tests test-long test-zedboard: CARGO_TARGETS := --all-targets

rust:
	scripts/setup-rust.sh

# It builds only what it runs.
demo:
	$(MAKE) --no-print-directory --jobs demo-inputs
	target/demo/scotopic demo --engine rtl --config $(CONFIG)

demo-inputs: demo-command

demo-command: rust
	cargo build --profile demo --locked --package scotopic

# Downloads and the JVM leave cores idle, so all that precedes the Rust tests runs in parallel.
test:
	$(MAKE) --no-print-directory --jobs=3 before-tests
	cargo test --release --locked --workspace --no-fail-fast -- --include-ignored --skip long_run_ $(SKIP_OUTSIDE)
	$(if $(SCOTOPIC_VECTORS),,@echo "skipped: the tests of outside vectors, since SCOTOPIC_VECTORS is not set")

before-tests: lint build test-inputs

lint: lint-rust lint-shell

lint-rust: rust
	scripts/setup-debian.sh libgmp-dev
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- --deny warnings

lint-shell:
	scripts/setup-debian.sh shellcheck
	shellcheck .ci/run $(shell find scripts tools formal -name '*.sh')

# Keeps the installed tools.
clean:
	rm -rf build out target
