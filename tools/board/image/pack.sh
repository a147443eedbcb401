#!/usr/bin/env bash
# Usage: pack.sh OUTPUT
# Packs a boot image. The environment names its parts: FSBL, BITSTREAM and FIRMWARE; BL31 and PMUFW, to
# boot through Trusted Firmware; PRIMARY_KEY and SECONDARY_KEY, to sign. docs/bring-up.md explains them.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

output=${1:?usage: pack.sh OUTPUT}
[[ -f ${BITSTREAM:-} ]] || fail "there is no bitstream ${BITSTREAM:-}: run 'make bitstream', or give BITSTREAM=FILE"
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
readonly aarch64='7f454c4602.{26}b700' description="a 64-bit Arm ELF file"
take FSBL fsbl.elf "$aarch64" "$description"
take BITSTREAM fabric.bit 00090ff00ff0 "a .bit file"
take FIRMWARE firmware.elf "$aarch64" "$description"
[[ -z ${BL31:-} ]] || take BL31 bl31.elf "$aarch64" "$description"
[[ -z ${PMUFW:-} ]] || take PMUFW pmufw.elf 7f454c4601 "a 32-bit ELF file"

# Either check makes the loaders pass over a damaged image, and try the next.
check=checksum=sha3
if [[ -n ${PRIMARY_KEY:-} ]]; then
  check=authentication=rsa
  for key in PRIMARY_KEY SECONDARY_KEY; do
    take $key $key.pem '' ''
    openssl rsa -in "$work/$key.pem" -passin pass: -noout -text 2>/dev/null | grep '(4096 bit' >/dev/null ||
      fail "$key, ${!key}, is not a 4096-bit RSA private key in PEM, without a passphrase"
  done
fi

{
  echo "scotopic: {"
  if [[ -n ${PRIMARY_KEY:-} ]]; then
    echo "[pskfile] PRIMARY_KEY.pem"
    echo "[sskfile] SECONDARY_KEY.pem"
    printf '[auth_params] ppk_select=0; spk_id=0x%x\n' "$((10#${SPK_ID:-0}))"
    [[ -z ${REHEARSE:-} ]] || echo "[fsbl_config] bh_auth_enable"
  fi
  [[ -z ${PMUFW:-} ]] || echo "[pmufw_image] pmufw.elf"
  echo "[bootloader, destination_cpu=a53-0, $check] fsbl.elf"
  # The bitstream comes first, since the loader may use DDR to check it.
  echo "[destination_device=pl, $check] fabric.bit"
  if [[ -n ${BL31:-} ]]; then
    echo "[destination_cpu=a53-0, exception_level=el-3, trustzone, $check] bl31.elf"
    echo "[destination_cpu=a53-0, exception_level=el-2, $check] firmware.elf"
  else
    echo "[destination_cpu=a53-0, exception_level=el-3, $check] firmware.elf"
  fi
  echo "}"
} >"$work/image.bif"

(cd "$work" && bootgen -arch zynqmp -image image.bif -o BOOT.BIN ${PRIMARY_KEY:+-efuseppkbits hash.txt}) >"$work/log" 2>&1 ||
  fail "bootgen failed: $(cat "$work/log")"
mkdir -p "$(dirname -- "$output")"
mv -- "$work/BOOT.BIN" "$output"
echo "Wrote $output"
[[ -z ${PRIMARY_KEY:-} ]] || echo "The primary key's hash, for the eFUSEs: $(tr -d '\r\n' <"$work/hash.txt")"
