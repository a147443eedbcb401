# Every target installs what it needs: tools into .tools/, outputs into build/ and target/.
# The files in make/ add their own prerequisites to the targets named here.

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build demo demo-inputs test test-inputs lint lint-rust lint-shell cli rust clean

include $(sort $(wildcard make/*.mk))

# Leaves target/release/scotopic, ready for both engines.
build: cli

# The whole workspace, so that this build and the tests' choose the same features of each library.
cli: rust
	cargo build --release --locked --workspace

rust:
	scripts/setup-rust.sh

demo: build demo-inputs
	target/release/scotopic demo --engine rtl

test: lint build test-inputs
	cargo test --release --locked --workspace -- --include-ignored --skip long_run_

lint: lint-rust lint-shell

lint-rust: rust
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- --deny warnings

lint-shell:
	scripts/setup-debian.sh shellcheck
	shellcheck .ci/run $(shell find scripts tools formal -name '*.sh')

# Keeps the installed tools.
clean:
	rm -rf build out target
