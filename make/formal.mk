# The proofs of docs/formal.md. `make formal PROOFS="adder issue" FORMAL_CONFIG=kv260` chooses among them.

FORMAL_CONFIG := $(DEFAULT_CONFIG)
PROOFS :=
# The last four need the native Yosys, which the set-up installs where it can.
QUICK_PROOFS = issue index twins flow montgomery $(shell test -x .tools/bin/yosys && echo dsp scaler multiplier wipe)
NARROW_WIDTH := 4
FORMAL_PYTHON := cd formal && ../.tools/formal/bin/python

.PHONY: formal mutate formal-tools test-formal lint-formal

before-tests: test-formal
lint: lint-formal

formal-tools:
	scripts/setup-formal.sh

# The SVD file stands for all that the Verilog is generated from.
build/narrow/timing.toml: build/verilog/scotopic.svd make/formal.mk
	$(MILL) spinal.runMain scotopic.GenerateNarrow $(NARROW_WIDTH) $(@D)

formal: .tools/bin/yosys formal-tools rust build/$(FORMAL_CONFIG)/Fabric.v build/narrow/timing.toml
	$(FORMAL_PYTHON) -m prove --config $(FORMAL_CONFIG) $(PROOFS)

# It resumes where it stopped. `make mutate SEED=7 MUTANTS=20` draws others.
SEED := 1
MUTANTS := 200

mutate: .tools/bin/yosys formal-tools build/small/Fabric.v
	$(FORMAL_PYTHON) -m mutate --seed $(SEED) --count $(MUTANTS) $(PROOFS)

test-formal: formal-tools build/$(FORMAL_CONFIG)/Fabric.v build/zedboard/Fabric.v
	$(FORMAL_PYTHON) -m unittest --quiet
	$(FORMAL_PYTHON) -m prove --config $(FORMAL_CONFIG) $(QUICK_PROOFS)

lint-formal: formal-tools
	$(FORMAL_PYTHON) -m ruff format --check --quiet
	$(FORMAL_PYTHON) -m ruff check --quiet
	$(FORMAL_PYTHON) -m mypy
