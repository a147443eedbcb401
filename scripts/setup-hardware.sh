#!/usr/bin/env bash
# Installs one pinned hardware tool into .tools/, unless it is there already.
# Usage: scripts/setup-hardware.sh mill|verilator|svd2rust|yosys
set -euo pipefail
cd "$(dirname "$0")/.."

mill_version=0.12.17
mill_sha256=dc6178be2ab620fa20ce25b056538f3963494b52accdd8c516d7c321ee6036ab
svd2rust_version=0.37.1
yosys_version=0.69

fail() {
    echo "setup-hardware: $*" >&2
    exit 1
}

# need PROGRAM DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null || scripts/setup-debian.sh "$2"
}

install_mill() {
    need java default-jdk-headless
    [ -x .tools/bin/mill ] && return
    need mvn maven
    mvn -q -B dependency:copy -Dartifact="com.lihaoyi:mill-dist:$mill_version:exe" -DoutputDirectory=.tools/mill
    local download=".tools/mill/mill-dist-$mill_version.exe"
    if ! echo "$mill_sha256  $download" | sha256sum --check --status; then
        rm "$download"
        fail "the Mill download has the wrong SHA-256"
    fi
    chmod +x "$download"
    ln -sf "../../$download" .tools/bin/mill
}

install_svd2rust() {
    [ -x .tools/bin/svd2rust ] && return
    # It runs for a fraction of a second, so an unoptimised build is the quickest overall.
    cargo install --quiet --locked --debug --root .tools "svd2rust@$svd2rust_version"
}

install_yosys() {
    [ -x .tools/bin/yosys ] && return
    if command -v yosys >/dev/null && [[ "$(yosys -V)" == "Yosys $yosys_version"* ]]; then
        ln -sf "$(command -v yosys)" .tools/bin/yosys
        return
    fi
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "put Yosys $yosys_version on PATH, or micromamba, mamba or conda to install it with"
    "$conda" create -q -y -p "$PWD/.tools/yosys" -c conda-forge "yosys=$yosys_version"
    ln -sf ../yosys/bin/yosys .tools/bin/yosys
}

mkdir -p .tools/bin
case "${1:-}" in
mill | svd2rust | yosys) "install_$1" ;;
verilator)
    scripts/setup-debian.sh verilator g++ make zlib1g-dev
    ;;
*) fail "name one of mill, verilator, svd2rust and yosys" ;;
esac
