# `make fuzz` runs every cargo-fuzz target for ten minutes. `make test` runs the same checks on seeded inputs.

FUZZ_SECONDS := 600
FUZZ_TARGETS :=

.PHONY: fuzz lint-fuzz

lint: lint-fuzz

fuzz: rust
	scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint-fuzz: rust
	rustfmt --check --edition 2024 tools/tests/fuzz/targets/*.rs
