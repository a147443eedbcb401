# A real board: its bitstream, its boot image and its card. docs/bring-up.md explains the variables.

MHZ := $(call described,chips.$(CHIP),megahertz)
VIVADO := vivado
BOARD_OUTPUT = build/$(CONFIG)/board
BITSTREAM = $(BOARD_OUTPUT)/scotopic.bit
firmware_of = build/bare-metal/$(call described,chips.$(1),rust_target)/release/firmware
FIRMWARE := $(call firmware_of,$(CHIP))
CARD :=
SLOT := main

.PHONY: bitstream image stack image-tools test-board

build: stack
before-tests: test-board

stack: cli firmware
	target/release/scotopic-stack $(call firmware_of,zynqmp) firmware/zynqmp/stack.toml

# These checks come before the prerequisites, which take minutes to build.
ifneq ($(filter image,$(MAKECMDGOALS)),)
ifeq ($(FSBL),)
$(error give the first-stage loader as FSBL=FILE; docs/bring-up.md says how to build it)
endif
endif
ifneq ($(filter bitstream,$(MAKECMDGOALS)),)
ifeq ($(filter $(CONFIG),$(BOARD_CONFIGS)),)
$(error no board has the configuration "$(CONFIG)"; choose one of $(BOARD_CONFIGS))
endif
ifeq ($(shell command -v "$(VIVADO)"),)
$(error $(VIVADO) is not on PATH. Install AMD Vivado with your board's devices and source its settings64.sh, \
	or give VIVADO=FILE. The ZCU102's chip needs a licence; the others do not)
endif
endif

bitstream: build/$(CONFIG)/Fabric.v
	mkdir -p "$(BOARD_OUTPUT)"
	"$(VIVADO)" -mode batch -nojournal -log "$(BOARD_OUTPUT)/vivado.log" -source tools/board/vivado/bitstream.tcl \
		-tclargs $(CONFIG) "$(MHZ)" $< build/verilog/scotopic.svd "$(BOARD_OUTPUT)"

image-tools: openssl
	command -v bootgen >/dev/null || scripts/setup-debian.sh xilinx-bootgen
	command -v mcopy >/dev/null || scripts/setup-debian.sh mtools

# The other parts reach the script from the command line, through the environment.
image: stack image-tools
	CHIP=$(CHIP) BITSTREAM="$(BITSTREAM)" FIRMWARE="$(FIRMWARE)" tools/board/image/pack.sh "$(BOARD_OUTPUT)/BOOT.BIN"
	$(if $(CARD),tools/board/image/install.sh "$(BOARD_OUTPUT)/BOOT.BIN" "$(CARD)" "$(SLOT)")

test-board: verilog stack image-tools
	command -v tclsh >/dev/null || scripts/setup-debian.sh tcl
	tclsh tools/board/vivado/tests/bitstream.tcl
	tools/board/image/test.sh
