# The Python package. `make wheel` leaves it in build/wheels/.

PYTHON := $(CURDIR)/.tools/python/bin/python
PYTHON_SOURCES := tools/python examples tools/emulator/tests tools/bench/report/peers

.PHONY: bench-python python-tools python-package lint-python test-python wheel test-install

lint: lint-python
before-tests: test-python

python-tools:
	scripts/setup-python.sh .tools/python tools/python/requirements.txt

lint-python: python-tools
	$(PYTHON) -m ruff format --check --quiet $(PYTHON_SOURCES)
	$(PYTHON) -m ruff check --quiet $(PYTHON_SOURCES)
	cd tools/python && $(PYTHON) -m mypy

# It takes the library from the workspace's build, since maturin would compile every dependency again.
python-package: cli
	rm -rf build/python && mkdir -p build/python
	cp -r tools/python/python/scotopic build/python
	cp target/release/libscotopic_native.so build/python/scotopic/_native.abi3.so

test-python: python-tools python-package
	cd build/python && $(PYTHON) -m mypy.stubtest --concise scotopic._native
	PYTHONPATH=$(CURDIR)/build/python $(PYTHON) -m unittest discover --quiet --start-directory tools/python/tests

# Prints the tables of docs/python.md.
bench-python: build peers python-package
	PYTHONPATH=build/python build/peers/seal/bin/python tools/bench/report/peers/beside_tenseal.py $(CURDIR)/target/release/scotopic
	PYTHONPATH=build/python build/peers/seal/bin/python tools/bench/report/peers/beside_phe.py --compare

wheel: python-tools
	cd tools/python && $(PYTHON) -m maturin build --release --locked --out ../../build/wheels

# Installs the last commit's command, and the wheel, outside the checkout.
test-install: wheel
	scripts/test-install.sh "$(PYTHON)" build/wheels
