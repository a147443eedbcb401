#!/usr/bin/env bash
# Installs Yosys, SymbiYosys, the solvers and the Python linters into .tools/, unless they are there already.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ ! -x .tools/bin/yosys ] && ! scripts/setup-hardware.sh yosys; then
    echo "setup-formal: using Yosys's WebAssembly build instead, which can run only some of the proofs" >&2
fi
scripts/setup-python.sh .tools/formal formal/requirements.txt
