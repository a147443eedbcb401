# The board's firmware, and the shim that joins it to Verilator in QEMU.

# Each is a workspace of its own, whose .cargo/config.toml names the target.
BARE_METAL := firmware/zynqmp tools/emulator/shim
CARGO_AARCH64 := $(CURDIR)/.tools/bin/cargo-aarch64

.PHONY: firmware lint-firmware qemu curl

build: firmware qemu
lint: lint-firmware
test-inputs: curl

firmware: rust
	set -e; for crate in $(BARE_METAL); do (cd $$crate && "$(CARGO_AARCH64)" build --release --locked); done

lint-firmware: rust
	set -e; for crate in $(BARE_METAL); do (cd $$crate && cargo fmt --check && \
		"$(CARGO_AARCH64)" clippy --release --locked -- --deny warnings); done

qemu:
	command -v qemu-system-aarch64 >/dev/null || scripts/setup-debian.sh qemu-system-arm

curl:
	command -v curl >/dev/null || scripts/setup-debian.sh curl
