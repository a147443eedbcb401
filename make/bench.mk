# Data sets and benchmarks.

.PHONY: bench bench-quick bench-software peers data data-mnist

demo-inputs: data-mnist
test-inputs: data

data-mnist:
	scripts/setup-data.sh mnist

data: data-mnist
	scripts/setup-data.sh fashion

BENCH_TABLES := $(patsubst %,build/tables/%.table,bn254-beuchat-24 bn254-beuchat-27 bls12-381-24)

# Rewrites the results in docs/performance.md, its chart and the README's table. WORKLOADS="a b" runs only those rows.
bench: build data peers $(BENCH_TABLES)
	cargo run --profile baseline --locked --package scotopic-report -- build/tables docs/performance.md README.md $(WORKLOADS)

# Prints the same figures in a tenth of the time, with the simulator in Verilator's place. It needs WORKLOADS.
bench-quick: build data $(BENCH_TABLES)
	target/release/scotopic-report --quick build/tables $(WORKLOADS)

# Prints only the software's times. TABLE_BITS=20 spares it the minute that its largest table takes.
bench-software: rust data peers
	scripts/setup-debian.sh libgmp-dev
	cargo run --profile baseline --locked --package scotopic-report -- --software $(TABLE_BITS) $(WORKLOADS)

# The libraries that only the software baselines use.
peers: build/peers/libmcl.so
	scripts/setup-debian.sh libssl-dev
	scripts/setup-python.sh build/peers/seal tools/bench/report/peers/requirements.txt

build/peers/libmcl.so: scripts/setup-mcl.sh | rust
	scripts/setup-mcl.sh $@

# The name is the curve's, and then the bits.
build/tables/%.table: BITS = $(lastword $(subst -, ,$*))
build/tables/%.table: | cli
	mkdir -p $(@D)
	target/release/scotopic table build --curve $(*:-$(BITS)=) --bits $(BITS) --output $@
