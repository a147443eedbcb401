# The widest results: builds a table of 2^27 entries (1.25 GiB) and decrypts a 54-bit result with it.
# It takes minutes on the model engine and up to an hour on the rtl engine, so `make test` leaves it out.

WIDE_ENGINES ?= model

.PHONY: test-wide
test-wide: build
	scripts/test-wide.sh target/release/scotopic $(WIDE_ENGINES)

# The tests that need that table in an appliance, those of 400 encrypted images, and the slowest on the rtl engine.
.PHONY: test-long
test-long: build test-inputs build/tables/bn254-beuchat-27.table
	cargo test --release --locked --workspace --no-fail-fast -- --include-ignored long_run_ $(SKIP_OUTSIDE)

# The tests of access, power cuts, constant time and wiping, on the Zynq-7020.
.PHONY: test-zedboard
test-long: test-zedboard
test-zedboard: build test-inputs
	SCOTOPIC_TEST_CONFIG=zedboard cargo test --release --locked --workspace --test engines -- --include-ignored \
		access:: constant_time:: faults:: traces:: wiping:: zedboard::
