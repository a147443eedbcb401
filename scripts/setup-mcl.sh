#!/usr/bin/env bash
# Usage: setup-mcl.sh LIBRARY
# Builds mcl as a shared library for the software baselines. Its source comes in its author's crate.
set -euo pipefail
library=$(realpath --canonicalize-missing "$1")
cd "$(dirname "$0")/.."

version=1.2.0
scripts/setup-debian.sh clang cmake
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

cargo init --quiet --lib --vcs none --name source "$work"
cargo add --quiet --manifest-path "$work/Cargo.toml" "mcl_rust@=$version"
cargo vendor --quiet --respect-source-config --manifest-path "$work/Cargo.toml" "$work/crates" >/dev/null
mcl=$work/crates/mcl_rust/mcl

# mcl's author advises Clang, and other processors than x86-64 need it.
cmake -S "$mcl" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_SHARED_LINKER_FLAGS=-Wl,-Bsymbolic >/dev/null
cmake --build "$work/build" --target mcl >/dev/null
install -D "$work/build/lib/libmcl.so" "$library"
