# Each chip's firmware, and the shim that joins it to Verilator in QEMU.

# These crates stand outside the host's workspace. A chip's .cargo/config.toml names its target.
CARGO_BARE_METAL := "$(CURDIR)/.tools/bin/cargo-bare-metal"
target_of = $(call described,chips.$(1),rust_target)

.PHONY: firmware lint-firmware $(CHIPS:%=firmware-%) $(CHIPS:%=lint-firmware-%)
.PHONY: clang qemu curl haproxy openssl python3 swtpm promtool

build: firmware qemu
demo-inputs: firmware-$(CHIP) qemu
lint: lint-firmware
test-inputs: curl haproxy openssl python3 swtpm promtool

firmware: $(CHIPS:%=firmware-%)
lint-firmware: $(CHIPS:%=lint-firmware-%)

$(CHIPS:%=firmware-%): firmware-%: rust clang
	scripts/setup-rust.sh $(call target_of,$*)
	cd firmware/$* && $(CARGO_BARE_METAL) build --release --locked
	cd tools/emulator/shim && $(CARGO_BARE_METAL) build --release --locked --target $(call target_of,$*)

$(CHIPS:%=lint-firmware-%): lint-firmware-%: rust clang
	scripts/setup-rust.sh $(call target_of,$*)
	cd firmware/$* && cargo fmt --check -p scotopic-$* -p scotopic-runtime && \
		$(CARGO_BARE_METAL) clippy --release --locked -- --deny warnings
	cd tools/emulator/shim && cargo fmt --check && \
		$(CARGO_BARE_METAL) clippy --release --locked --target $(call target_of,$*) -- --deny warnings

clang curl haproxy openssl python3 swtpm:
	command -v $@ >/dev/null || scripts/setup-debian.sh $@

qemu:
	command -v qemu-system-aarch64 >/dev/null || scripts/setup-debian.sh qemu-system-arm

promtool: .tools/bin/promtool

.tools/bin/promtool:
	scripts/setup-promtool.sh $@
