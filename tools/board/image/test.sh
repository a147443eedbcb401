#!/usr/bin/env bash
# Packs and installs boot images, from the top of the checkout, after `make build`. The emulator's shim
# stands in for the vendor's programs, and noise for a bitstream. bootgen reads the results back.
set -euo pipefail

readonly products=build/bare-metal/aarch64-unknown-none/release
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export FSBL="$work/first [stage].elf" BITSTREAM=$work/fabric.bit FIRMWARE=$products/firmware
unset CHIP AES_KEY DEVICE_KEY BL31 PMUFW PRIMARY_KEY SECONDARY_KEY SPK_ID REHEARSE
image=$work/BOOT.BIN card="$work/a card@@1.img"

same() {
  [[ $1 == "$2" ]] || {
    printf 'line %s: found\n%s\nin place of\n%s\n' "${BASH_LINENO[0]}" "$1" "$2" >&2
    exit 1
  }
}

# Takes part of the error, and a command.
refuses() {
  local message
  if message=$("${@:2}" 2>&1) || [[ $message != *"$1"* ]]; then
    echo "line ${BASH_LINENO[0]}: no refusal with '$1': $message" >&2
    exit 1
  fi
}

# One line for each partition: its load and start addresses, its level, where it goes and its check.
partitions() {
  bootgen -arch zynqmp -read "$image" | tr -s ' \n' ' ' | sed 's/PARTITION HEADER TABLE/\n/g' | tail -n +2 |
    sed -E 's/.*exec_addr_lo \S+ : (\S+).*load_addr_lo \S+ : (\S+).* el \[([^]]*)\].*dest_device \[([^]]*)\].*checksum \[([^]]*)\].*authentication \[([^]]*)\].*/\2 \1 \3 \4 \5 \6/'
  echo
}

cp $products/shim "$FSBL"
bitstream() {
  printf '\0\11\17\360\17\360\17\360\17\360\0\0\1a\0\11scotopic\0b\0%b%s\0' "\\0$(printf %o $((${#1} + 1)))" "$1"
  printf 'c\0\0132026/01/01\0d\0\01100:00:00\0e\0\0\20\0'
  head -c 4096 /dev/urandom
}
bitstream xczu9eg-ffvb1156-2-e >"$BITSTREAM"

tools/board/image/pack.sh "$image" >/dev/null
same "$(partitions)" "0x00100000 0x00100000 el-3 PS sha-3 none
0xffffffff 0x00000000 el-3 PL sha-3 none
0x00200000 0x00200000 el-3 PS sha-3 none
0x00600000 0x00000000 el-3 PS sha-3 none
0x00d80000 0x00000000 el-3 PS sha-3 none"
cp "$image" "$work/first"

# Under Trusted Firmware. The PMU's stand-in is one loadable segment, in an ELF file for the MicroBlaze.
{
  printf '\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\2\0\275\0\1\0\0\0\0\0\334\377\64\0\0\0\0\0\0\0\0\0\0\0\64\0\40\0\1\0\50\0\0\0\0\0'
  printf '\1\0\0\0\124\0\0\0\0\0\334\377\0\0\334\377\4\0\0\0\4\0\0\0\7\0\0\0\4\0\0\0code'
} >"$work/pmu.elf"
BL31=$FSBL PMUFW=$work/pmu.elf tools/board/image/pack.sh "$image" >/dev/null
same "$(partitions | tail -n 4 | cut -d ' ' -f 3 | xargs)" "el-3 el-2 el-2 el-2"

openssl genrsa -out "$work/key.pem" 4096 2>/dev/null
signed=$(PRIMARY_KEY=$work/key.pem SECONDARY_KEY=$work/key.pem SPK_ID=3 tools/board/image/pack.sh "$image")
same "$(grep -cE 'eFUSEs: [0-9A-F]{96}$' <<<"$signed")" 1
same "$(partitions | cut -d ' ' -f 6 | sort -u)" rsa
bootgen -arch zynqmp -verify "$image" >/dev/null
cp "$image" "$work/altered"
printf 'altered!' | dd of="$work/altered" bs=1 seek=500000 conv=notrunc status=none
refuses Fail bootgen -arch zynqmp -verify "$work/altered"

cp "$image" "$work/second"
openssl genrsa -out "$work/short.pem" 1024 2>/dev/null
refuses "FSBL=FILE" make image FSBL=
refuses "cannot read FSBL" env FSBL=missing.elf tools/board/image/pack.sh "$image"
refuses "run 'make bitstream'" env BITSTREAM=missing.bit tools/board/image/pack.sh "$image"
refuses "is not a 64-bit Arm ELF file" env FSBL="$BITSTREAM" tools/board/image/pack.sh "$image"
refuses "is not a .bit file" env BITSTREAM="$FSBL" tools/board/image/pack.sh "$image"
refuses "PMUFW=FILE" env BL31="$FSBL" tools/board/image/pack.sh "$image"
refuses "needs both" env PRIMARY_KEY="$work/key.pem" tools/board/image/pack.sh "$image"
refuses "need PRIMARY_KEY" env REHEARSE=1 tools/board/image/pack.sh "$image"
refuses 4096-bit env PRIMARY_KEY="$work/key.pem" SECONDARY_KEY="$work/short.pem" tools/board/image/pack.sh "$image"
cmp "$image" "$work/second"

# Which of the two images each of the card's files holds.
slots() {
  for name in BOOT.BIN BOOT0001.BIN; do
    for version in first second; do
      if mcopy -i /dev/fd/3@@1M ::$name - 3<"$card" | cmp -s - "$work/$version"; then echo -n "$version "; fi
    done
  done
}
outside_boot_partition() {
  { head -c 1M "$card" && tail -c +$((64 * 1024 * 1024 + 1)) "$card"; } | cksum
}
echo 'a passphrase for a test' >"$work/passphrase"
target/release/scotopic provision "$card" --name 127.0.0.1 --ca "$work/ca.pem" --token-file "$work/token" \
  --passphrase-file "$work/passphrase" >/dev/null 2>&1
before=$(outside_boot_partition)
tools/board/image/install.sh "$work/first" "$card" main >/dev/null
same "$(slots)" "first first "
tools/board/image/install.sh "$work/second" "$card" main >/dev/null
same "$(slots)" "second first "
tools/board/image/install.sh "$work/second" "$card" fallback >/dev/null
same "$(slots)" "second second "

truncate -s 63M "$work/huge"
refuses "has no room" tools/board/image/install.sh "$work/huge" "$card" main
same "$(slots)" "second second "
same "$(outside_boot_partition)" "$before"
refuses "lacks a boot partition" tools/board/image/install.sh "$work/first" "$work/second" main
refuses "cannot read and write" tools/board/image/install.sh "$work/first" "$work/missing" main
refuses "main or fallback" tools/board/image/install.sh "$work/first" "$card" spare

# The Zynq-7000.
refuses "is not a 32-bit Arm ELF file" env CHIP=zynq7000 tools/board/image/pack.sh "$image"
export CHIP=zynq7000 FSBL=build/bare-metal/armv7a-none-eabi/release/shim
export FIRMWARE=build/bare-metal/armv7a-none-eabi/release/firmware
bitstream 7z020clg484 >"$BITSTREAM"
addresses() {
  bootgen -arch zynq -read "$image" | sed -nE 's/.*load_addr \S+ : (\S+).*/\1/p' | tail -n "$1" | xargs
}
tools/board/image/pack.sh "$image" >/dev/null
same "$(addresses 3)" "0x00200000 0x00600000 0x00d80000"
grep -q 'less than 512 MiB' "$image"

openssl genrsa -out "$work/key.pem" 2048 2>/dev/null
echo 5468697320697320746865206b6579206f66206f6e65206465766963652e2e2e >"$work/device"
printf 'Device xc7z020;\nKey 0 %s;\nKey StartCBC %s;\nKey HMAC %s;\n' \
  "$(openssl rand -hex 32)" "$(openssl rand -hex 16)" "$(openssl rand -hex 32)" >"$work/aes.nky"
export DEVICE_KEY=$work/device
refuses "DEVICE_KEY needs AES_KEY" tools/board/image/pack.sh "$image"
export AES_KEY=$work/aes.nky
refuses "AES_KEY needs PRIMARY_KEY" tools/board/image/pack.sh "$image"
export PRIMARY_KEY=$work/key.pem SECONDARY_KEY=$work/key.pem
refuses "64 hex digits" env DEVICE_KEY="$work/passphrase" tools/board/image/pack.sh "$image"
tools/board/image/pack.sh "$image" >/dev/null
same "$(addresses 1)" 0x01100000
same "$(grep -c 'the key of one device' "$image" || true)" 0
echo "The boot image's tests have passed"
