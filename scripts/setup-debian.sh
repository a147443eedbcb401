#!/usr/bin/env bash
# Usage: setup-debian.sh PACKAGE...
# Installs the Debian packages that are missing when it may, and names them when it may not.
set -euo pipefail

if ! command -v dpkg-query >/dev/null; then
  echo "note: this is not a Debian system; assuming that it has the equivalents of: $*" >&2
  exit 0
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! sudo --non-interactive true 2>/dev/null; then
    echo "error: Debian packages are missing. Install them, then try again:" >&2
    echo "  sudo apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo --non-interactive)
fi

# Parallel make jobs take turns, because apt refuses to run twice at once.
exec 9<"${BASH_SOURCE[0]}"
flock 9
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
