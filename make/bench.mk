# Data sets and benchmarks.

.PHONY: bench data data-mnist

demo-inputs: data-mnist
test-inputs: data

data-mnist:
	scripts/setup-data.sh mnist

data: data-mnist
	scripts/setup-data.sh fashion

BENCH_TABLES := $(patsubst %,build/tables/%.table,bn254-beuchat-24 bn254-beuchat-27 bls12-381-24)

# Rewrites the results in docs/performance.md, its chart and the README's table. WORKLOADS="a b" runs only those rows.
bench: build data $(BENCH_TABLES)
	cargo run --profile baseline --locked --package scotopic-report -- build/tables docs/performance.md README.md $(WORKLOADS)

# The name is the curve's, and then the bits.
build/tables/%.table: BITS = $(lastword $(subst -, ,$*))
build/tables/%.table: | cli
	mkdir -p $(@D)
	target/release/scotopic table build --curve $(*:-$(BITS)=) --bits $(BITS) --output $@
