# The widest results: builds a table of 2^27 entries (1.25 GiB) and decrypts 54-bit results with it.
# It takes minutes on the model engine and longer on the rtl engine, so `make test` leaves it out.

WIDE_ENGINES ?= model rtl

.PHONY: test-wide
test-wide: build
	scripts/test-wide.sh target/release/scotopic $(WIDE_ENGINES)
