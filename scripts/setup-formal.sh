#!/usr/bin/env bash
# Installs Yosys, SymbiYosys, the solvers and the Python linters into .tools/, unless they are there already.
set -euo pipefail
cd "$(dirname "$0")/.."

environment=.tools/formal
requirements=formal/requirements.txt

if [ ! -x .tools/bin/yosys ] && ! scripts/setup-hardware.sh yosys; then
    echo "setup-formal: using Yosys's WebAssembly build instead, which can run only some of the proofs" >&2
fi
cmp -s "$requirements" "$environment/installed.txt" && exit 0

usable() {
    python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}
usable || scripts/setup-debian.sh python3 python3-venv
if ! usable; then
    echo "setup-formal: python3 must be 3.11 or later, with its venv module" >&2
    exit 1
fi

python3 -m venv --clear "$environment"
"$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
cp "$requirements" "$environment/installed.txt"
