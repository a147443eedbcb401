# The fabric: its Verilog, its PAC, its Verilator processes and its synthesis.

MILL := .tools/bin/mill --no-server --ticker false
SCALA := $(shell find spinal -name '*.scala' -not -name '*Test.scala')
DSP_MODEL := $(wildcard spinal/primitives/DSP*.v)
HARNESS := $(wildcard tools/emulator/verilator/*) $(DSP_MODEL)
DDR_FLAGS := -DREAD_LATENCY=$(call described,ddr,read_latency) -DBEATS_PER_CYCLE=$(call described,ddr,beats_per_cycle) \
	-DWRITE_RESPONSE_LATENCY=$(call described,ddr,write_response_latency)

.PHONY: core test-core verilog pac test-pac test-blocks test-hardware lint-hardware synth timing test-synth $(CONFIGS:%=fabric-%) $(CONFIGS:%=traced-%)

build: $(EMULATED_CONFIGS:%=fabric-%)
demo-inputs: fabric-$(CONFIG)
lint: lint-hardware
before-tests: test-pac
test-long: test-blocks
test-inputs: fabric-small traced-small

.tools/bin/mill .tools/bin/svd2rust .tools/bin/yosys:
	scripts/setup-hardware.sh $(@F)

build/verilog/scotopic.svd: build.sc boards.toml microcode/isa/isa.toml $(SCALA) | .tools/bin/mill
	$(MILL) spinal.run $(@D) $(CONFIGS)

# Verilog that comes out unchanged keeps its date, which spares Verilator's build.
$(CONFIGS:%=build/%/Fabric.v): build/%/Fabric.v: build/verilog/scotopic.svd
	@mkdir -p $(@D)
	@cmp -s build/verilog/$*/Fabric.v $@ || cp build/verilog/$*/Fabric.v $@

verilog: $(CONFIGS:%=build/%/Fabric.v)

# One core for another design, as docs/embedding.md describes it.
WIDTH := 256

core: build/core-$(WIDTH)/Core.v

build/core-%/Core.v: build/verilog/scotopic.svd
	$(MILL) spinal.runMain scotopic.GenerateCore $* $(@D)

test-long: test-core
test-core: build/core-256/Core.v
	scripts/setup-hardware.sh verilator
	verilator --binary -j 0 --Mdir $(<D)/bench --top-module core_bench examples/core_bench.v $< $(DSP_MODEL) >/dev/null
	$(<D)/bench/Vcore_bench

build/pac/lib.rs: build/verilog/scotopic.svd rustfmt.toml | rust .tools/bin/svd2rust
	@mkdir -p $(@D)
	.tools/bin/svd2rust --target none --edition 2024 --log warn -i $< --output-dir $(@D)
	rustfmt --edition 2024 $@

# The sums tie the crate to the SVD that it came from, which spares the tests building svd2rust.
pac: build/pac/lib.rs
	cp $< pac/src/lib.rs
	sha256sum build/verilog/scotopic.svd pac/src/lib.rs >pac/generated.sha256

test-pac: build/verilog/scotopic.svd
	@sha256sum --check --status pac/generated.sha256 || { echo "pac/ is stale: run 'make pac'" >&2; exit 1; }

# $(call verilate,VERILATOR_FLAGS,COMPILER_FLAGS). The last step replaces a program that may be running.
# The DFG pass would hoist idle stages out of their enables, and make the cores' code differ.
define verilate
	scripts/setup-hardware.sh verilator
	verilator --cc --exe --build -j 0 -O3 -fno-dfg --x-assign fast --x-initial unique --top-module Fabric $(1) \
		--Mdir $@.obj -o fabric -CFLAGS '-std=c++20 $(DDR_FLAGS) -DPORT_BITS=$(call described,chips.$(call chip_of,$*),port_bits)' \
		-MAKEFLAGS '-s OPT_FAST="$(2)"' \
		$(filter %.vlt %.v,$^) $(abspath $(filter %.cpp,$^)) >/dev/null
	cp $@.obj/fabric $@.new
	mv $@.new $@
endef

build/%/fabric: build/%/Fabric.v $(HARNESS)
	$(call verilate,,-O3 -fno-tree-vectorize)

build/%/fabric-traced: build/%/Fabric.v $(HARNESS)
	$(call verilate,--trace-fst,-O1)

$(CONFIGS:%=fabric-%): fabric-%: build/%/fabric
$(CONFIGS:%=traced-%): traced-%: build/%/fabric-traced

# Each SpinalHDL block's own tests.
test-blocks: verilog | .tools/bin/mill
	scripts/setup-hardware.sh verilator
	$(MILL) spinal.test

test-hardware: test-pac test-blocks fabric-small traced-small $(EMULATED_CONFIGS:%=fabric-%) | rust
	cargo test --release --locked -p scotopic-fabric-tests -p scotopic-synth -- --include-ignored

lint-hardware: verilog | .tools/bin/mill
	$(MILL) spinal.checkFormat + spinal.test.compile
	scripts/setup-hardware.sh verilator
	set -e; for config in $(EMULATED_CONFIGS); do \
		verilator --lint-only -Wall -Wno-DECLFILENAME -Wno-UNUSEDSIGNAL --top-module Fabric \
			build/$$config/Fabric.v $(DSP_MODEL); done

SYNTH := cargo run --release --locked --quiet -p scotopic-synth --
NETLISTS = $(BOARD_CONFIGS:%=build/%/synth/netlist.json)

build/%/synth/netlist.json: build/%/Fabric.v | rust .tools/bin/yosys
	$(SYNTH) map $*

test-synth: | rust .tools/bin/yosys
	cargo test --release --locked --quiet -p scotopic-synth --features yosys-tests --test yosys

# `make timing BOARD_CONFIGS=kv260` looks at one configuration.
synth: test-synth $(NETLISTS)
	$(SYNTH) budget $(BOARD_CONFIGS)

timing: test-synth $(NETLISTS)
	$(SYNTH) timing $(BOARD_CONFIGS)
