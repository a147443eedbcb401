#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET...]
# Runs cargo-fuzz targets, all of them by default, for that long each. Their corpora and any failing
# inputs stay in build/fuzz/.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
readonly seconds=$1 work=$PWD/build/fuzz
shift
export PATH=$PWD/.tools/bin:$PATH
command -v cargo-fuzz >/dev/null || cargo install --quiet --locked --root .tools cargo-fuzz

names=$(cargo run --quiet --release --locked --example seeds -- "$work/corpus")
(($#)) || mapfile -t targets <<<"$names"
# The parsers have no unsafe code, so a sanitizer, which needs nightly Rust, would add little.
# Overflow checks are on.
options=(--fuzz-dir tools/tests/fuzz/targets --target-dir "$work/target" --sanitizer none --release --debug-assertions)
for target in "$@" ${targets[@]+"${targets[@]}"}; do
  cargo fuzz run "${options[@]}" "$target" "$work/corpus/$target" -- -max_total_time="$seconds" \
    -timeout=60 -rss_limit_mb=4096 -verbosity=0 -print_final_stats=1 -artifact_prefix="$work/$target-"
done
