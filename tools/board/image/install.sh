#!/usr/bin/env bash
# Usage: install.sh IMAGE CARD main|fallback
# Copies a boot image to the boot partition of a card, or of a card's image, that `scotopic provision`
# has laid out. It formats a partition that has no file system, and never writes outside it.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

(($# == 3)) || fail "usage: install.sh IMAGE CARD main|fallback"
image=$1 card=$2
# The boot ROM tries these in turn.
readonly main=BOOT.BIN fallback=BOOT0001.BIN
case $3 in
  main) name=$main other=$fallback ;;
  fallback) name=$fallback other=$main ;;
  *) fail "SLOT must be main or fallback, not $3" ;;
esac
[[ -r $card && -w $card && ! -d $card ]] || fail "cannot read and write the card $card"

# The little-endian number of so many bytes at this offset, or 0 past the end.
number() {
  local value
  value=$(od -An -j "$1" -N "$2" -t "u$2" --endian=little <"$card" 2>/dev/null) || true
  echo $((value))
}
first=$(number 454 4) sectors=$(number 458 4)
(($(number 510 2) == 0xaa55 && $(number 450 1) == 0x0c && $(number 466 1) == 0xda)) ||
  fail "$card lacks a boot partition followed by a store: give the whole card, after 'scotopic provision'"
((first > 0 && first + sectors <= $(number 470 4))) || fail "the partitions of $card overlap"
if [[ -b $card ]] && lsblk --noheadings --output MOUNTPOINT "$card" | grep . >/dev/null; then
  fail "$card is mounted: unmount it first"
fi

# The file system keeps less than 2 MiB for itself.
((2 * $(wc -c <"$image") <= sectors * 512 - 2 * 1024 * 1024)) || fail "$card has no room for $image and a fallback"

# mtools gives some characters of a path a meaning of their own.
exec 3<>"$card"
volume=/dev/fd/3@@$((first * 512))
export MTOOLS_SKIP_CHECK=1
if (($(number $((first * 512 + 510)) 2) != 0xaa55)); then
  mformat -i "$volume" -F -c 1 -T "$sectors" -H "$first" -h 64 -s 32 -v BOOT ::
fi

# A power cut leaves this file damaged at worst, which its checksums reveal, and the other untouched.
copy() {
  mcopy -i "$volume" -o "$image" "::$1" || fail "cannot write $1 to $card"
  sync "$card"
  mcopy -i "$volume" "::$1" - | cmp -s - "$image" || fail "$1 on $card differs from $image"
  echo "Wrote $1 to $card"
}
copy $name
mdir -i "$volume" "::$other" >/dev/null 2>&1 || copy $other
