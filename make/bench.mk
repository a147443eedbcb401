# Data sets and benchmarks.

.PHONY: bench data data-mnist

demo-inputs: data-mnist
test-inputs: data

data-mnist:
	scripts/setup-data.sh mnist

data: data-mnist
	scripts/setup-data.sh fashion

BENCH_TABLES := build/tables/bn254-beuchat-24.table build/tables/bn254-beuchat-27.table

# Rewrites the results in docs/performance.md, and its chart.
bench: build data $(BENCH_TABLES)
	target/release/scotopic-report $(BENCH_TABLES) docs/performance.md

build/tables/bn254-beuchat-%.table: | cli
	mkdir -p $(@D)
	target/release/scotopic table build --curve bn254-beuchat --bits $* --output $@
