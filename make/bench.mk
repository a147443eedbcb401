# Data sets and benchmarks.

.PHONY: data-mnist data

demo-inputs: data-mnist
test-inputs: data

data-mnist:
	scripts/setup-data.sh mnist

data: data-mnist
	scripts/setup-data.sh fashion
