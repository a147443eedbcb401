#!/usr/bin/env bash
# Usage: pack.sh OUTPUT
# Packs a boot image. The environment names its parts: FSBL, BITSTREAM and FIRMWARE; BL31 and PMUFW, to
# boot through Trusted Firmware; PRIMARY_KEY and SECONDARY_KEY, to sign. With CHIP=zynq7000 it may name AES_KEY, to
# encrypt, and DEVICE_KEY. docs/boot.md explains them.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

output=${1:?usage: pack.sh OUTPUT}
[[ -f ${BITSTREAM:-} ]] || fail "there is no bitstream ${BITSTREAM:-}: run 'make bitstream', or give BITSTREAM=FILE"
if [[ ${CHIP:-zynqmp} == zynq7000 ]]; then
  [[ -z ${BL31:-}${PMUFW:-}${REHEARSE:-}${SPK_ID:-} ]] || fail "a Zynq-7000 takes no BL31, PMUFW, REHEARSE or SPK_ID"
  [[ -z ${DEVICE_KEY:-} || -n ${AES_KEY:-} ]] || fail "DEVICE_KEY needs AES_KEY, or it would lie on the card in the clear"
  [[ -z ${AES_KEY:-} || -n ${PRIMARY_KEY:-} ]] || fail "AES_KEY needs PRIMARY_KEY, or another program could read what it hides"
  readonly arch=zynq elf='7f454c4601.{26}2800' description="a 32-bit Arm ELF file" rsa_bits=2048 check=checksum=md5
else
  [[ -z ${AES_KEY:-}${DEVICE_KEY:-} ]] || fail "only a Zynq-7000 takes AES_KEY and DEVICE_KEY"
  readonly arch=zynqmp elf='7f454c4602.{26}b700' description="a 64-bit Arm ELF file" rsa_bits=4096 check=checksum=sha3
fi
[[ -z ${BL31:-} || -n ${PMUFW:-} ]] || fail "Trusted Firmware needs the PMU's firmware too: give PMUFW=FILE"
[[ ${PRIMARY_KEY:+given} == "${SECONDARY_KEY:+given}" ]] || fail "signing needs both PRIMARY_KEY and SECONDARY_KEY"
[[ -n ${PRIMARY_KEY:-} || -z ${REHEARSE:-}${SPK_ID:-} ]] || fail "REHEARSE and SPK_ID need PRIMARY_KEY and SECONDARY_KEY"
[[ ${REHEARSE:-1} == 1 ]] || fail "REHEARSE must be 1, or left out"
case ${SPK_ID:-0} in *[!0-9]* | ??????????*) fail "SPK_ID must be a number of up to nine digits" ;; esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Takes a variable's name, a plain name for its file, and what the file's start must match, in hex.
# bootgen's own syntax cannot hold every path, and it packs a file of the wrong kind as raw data.
take() {
  local path=${!1:-}
  [[ -f $path && -r $path ]] || fail "cannot read $1, $path"
  [[ $(head -c 20 <"$path" | od -An -v -tx1 | tr -d ' \n') =~ ^$3 ]] || fail "$1, $path, is not $4"
  ln -s "$(realpath -- "$path")" "$work/$2"
}
take FSBL fsbl.elf "$elf" "$description"
take BITSTREAM fabric.bit 00090ff00ff0 "a .bit file"
take FIRMWARE firmware.elf "$elf" "$description"
[[ -z ${BL31:-} ]] || take BL31 bl31.elf "$elf" "$description"
[[ -z ${PMUFW:-} ]] || take PMUFW pmufw.elf 7f454c4601 "a 32-bit ELF file"

# Either check makes the loaders pass over a damaged image, and try the next.
guard=$check
if [[ -n ${PRIMARY_KEY:-} ]]; then
  guard=authentication=rsa
  for key in PRIMARY_KEY SECONDARY_KEY; do
    take $key $key.pem '' ''
    openssl rsa -in "$work/$key.pem" -passin pass: -noout -text 2>/dev/null | grep "($rsa_bits bit" >/dev/null ||
      fail "$key, ${!key}, is not a $rsa_bits-bit RSA private key in PEM, without a passphrase"
  done
fi

[[ -z ${AES_KEY:-} ]] || take AES_KEY aes.nky '' ''
if [[ -n ${DEVICE_KEY:-} ]]; then
  take DEVICE_KEY device.hex '' ''
  [[ $(tr -d '\r\n' <"$work/device.hex") =~ ^[0-9a-fA-F]{64}$ ]] || fail "DEVICE_KEY, $DEVICE_KEY, is not 64 hex digits"
  tr -d '\r\n' <"$work/device.hex" | tr a-f A-F | basenc --base16 -d >"$work/device.bin"
fi

# The bitstream comes before the programs, since the loader may use DDR to check it.
zynqmp_partitions() {
  [[ -z ${PRIMARY_KEY:-} ]] || printf '[auth_params] ppk_select=0; spk_id=0x%x\n' "$((10#${SPK_ID:-0}))"
  [[ -z ${REHEARSE:-} ]] || echo "[fsbl_config] bh_auth_enable"
  [[ -z ${PMUFW:-} ]] || echo "[pmufw_image] pmufw.elf"
  echo "[bootloader, destination_cpu=a53-0, $guard] fsbl.elf"
  echo "[destination_device=pl, $guard] fabric.bit"
  if [[ -n ${BL31:-} ]]; then
    echo "[destination_cpu=a53-0, exception_level=el-3, trustzone, $guard] bl31.elf"
    echo "[destination_cpu=a53-0, exception_level=el-2, $guard] firmware.elf"
  else
    echo "[destination_cpu=a53-0, exception_level=el-3, $guard] firmware.elf"
  fi
}

zynq_partitions() {
  local secret=${AES_KEY:+encryption=aes, }$guard
  [[ -z ${AES_KEY:-} ]] || echo "[aeskeyfile] aes.nky"
  # The boot ROM knows no checksum of its loader.
  if [[ $guard == "$check" ]]; then echo "[bootloader] fsbl.elf"; else echo "[bootloader, $secret] fsbl.elf"; fi
  echo "[$guard] fabric.bit"
  echo "[$guard] firmware.elf"
  if [[ -n ${DEVICE_KEY:-} ]]; then
    local kib
    kib=$(sed -n 's/^device_key = \[\([0-9_]*\),.*/\1/p' "$(dirname -- "${BASH_SOURCE[0]}")/../../../boards.toml")
    printf '[load=0x%x, %s] device.bin\n' "$((${kib//_/} * 1024))" "$secret"
  fi
}

{
  echo "scotopic: {"
  [[ -z ${PRIMARY_KEY:-} ]] || printf '%s\n' "[pskfile] PRIMARY_KEY.pem" "[sskfile] SECONDARY_KEY.pem"
  if [[ $arch == zynq ]]; then zynq_partitions; else zynqmp_partitions; fi
  echo "}"
} >"$work/image.bif"

(cd "$work" && bootgen -arch $arch -image image.bif -o BOOT.BIN ${PRIMARY_KEY:+-efuseppkbits hash.txt} \
  ${AES_KEY:+-encrypt efuse -p xc7z020}) >"$work/log" 2>&1 ||
  fail "bootgen failed: $(cat "$work/log")"
mkdir -p "$(dirname -- "$output")"
mv -- "$work/BOOT.BIN" "$output"
echo "Wrote $output"
[[ -z ${PRIMARY_KEY:-} ]] || echo "The primary key's hash, for the eFUSEs: $(tr -d '\r\n' <"$work/hash.txt")"
