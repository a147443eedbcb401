#!/usr/bin/env bash
# Usage: setup-rust.sh [TARGET]
# Checks that there is a Rust. With a chip's target, it writes .tools/bin/cargo-bare-metal: a cargo that can build and
# lint for that. It uses rustup's target where that installs, and otherwise conda-forge's Rust with a core library
# built from source.
set -euo pipefail

readonly target=${1:-}
readonly conda_rust=1.95.0
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools
readonly tools wrapper=$tools/bin/cargo-bare-metal prefix=$tools/rust-$conda_rust

has_target() {
  compgen -G "$("$1" --print sysroot)/lib/rustlib/$target/lib/libcore-*.rlib" >/dev/null
}

# Takes the lines that come before cargo starts.
write_wrapper() {
  mkdir -p "$tools/bin"
  printf '%s\n' '#!/bin/sh' "$@" 'exec cargo "$@"' >"$wrapper.$$"
  chmod +x "$wrapper.$$"
  cmp -s "$wrapper.$$" "$wrapper" || cp "$wrapper.$$" "$wrapper"
  rm "$wrapper.$$"
}

build_core_library() {
  local crate=$prefix/empty-crate lib=$prefix/lib/rustlib/$target/lib
  mkdir -p "$crate/src"
  printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$crate/Cargo.toml"
  echo '#![no_std]' >"$crate/src/lib.rs"
  PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1 \
    RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked" \
    cargo build --quiet --release --manifest-path "$crate/Cargo.toml" --target-dir "$crate/target" \
    --target "$target" -Zbuild-std=core,alloc -Zbuild-std-features=compiler-builtins-mem
  mkdir -p "$lib"
  # libcore goes last, since its presence marks the target as installed.
  cp "$crate/target/$target"/release/deps/lib{compiler_builtins,alloc,core}-*.rlib "$lib"
  rm -r "$crate"
}

if ! command -v cargo >/dev/null; then
  echo "error: Rust is missing. Install Rust $conda_rust or later with rustup, then try again." >&2
  exit 1
fi

[[ -n $target ]] || exit 0

# make may ask for two targets at once.
mkdir -p "$tools"
if command -v flock >/dev/null; then exec 9>"$tools/rust.lock" && flock 9; fi

if [[ ! -x $prefix/bin/rustc ]]; then
  if has_target rustc || { timeout 120 rustup target add "$target" 2>/dev/null && has_target rustc; }; then
    write_wrapper
    exit 0
  fi
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  if [[ -z $conda ]]; then
    echo "error: Rust's $target target is missing. Make \`rustup target add $target\` work," >&2
    echo "or install micromamba so that it can come from conda-forge." >&2
    exit 1
  fi
  echo "rustup could not add $target; building it with conda-forge's Rust $conda_rust" >&2
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    rust=$conda_rust rust-src=$conda_rust >/dev/null
fi
has_target "$prefix/bin/rustc" || build_core_library
# shellcheck disable=SC2016 # The wrapper expands these, so that the checkout can move.
write_wrapper 'PATH=$(cd "$(dirname "$0")/.." && pwd)/'"rust-$conda_rust"'/bin:$PATH'
