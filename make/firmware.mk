# The board's firmware, and the shim that joins it to Verilator in QEMU.

# Each is a workspace of its own, whose .cargo/config.toml names the target.
BARE_METAL := firmware/zynqmp tools/emulator/shim
CARGO_AARCH64 := $(CURDIR)/.tools/bin/cargo-aarch64

.PHONY: firmware lint-firmware clang qemu curl haproxy openssl python3 swtpm promtool

build demo-inputs: firmware qemu
lint: lint-firmware
test-inputs: curl haproxy openssl python3 swtpm promtool

firmware: rust clang
	set -e; for crate in $(BARE_METAL); do (cd $$crate && "$(CARGO_AARCH64)" build --release --locked); done

lint-firmware: rust clang
	set -e; for crate in $(BARE_METAL); do (cd $$crate && cargo fmt --check && \
		"$(CARGO_AARCH64)" clippy --release --locked -- --deny warnings); done

clang curl haproxy openssl python3 swtpm:
	command -v $@ >/dev/null || scripts/setup-debian.sh $@

qemu:
	command -v qemu-system-aarch64 >/dev/null || scripts/setup-debian.sh qemu-system-arm

promtool: .tools/bin/promtool

.tools/bin/promtool:
	scripts/setup-promtool.sh $@
