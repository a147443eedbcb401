#!/usr/bin/env bash
# Usage: setup-python.sh ENVIRONMENT REQUIREMENTS
# Makes a virtual environment with these requirements, unless it has them already.
set -euo pipefail
cd "$(dirname "$0")/.."

environment=$1
requirements=$2
cmp -s "$requirements" "$environment/installed.txt" && exit 0

usable() {
    python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}
usable || scripts/setup-debian.sh python3 python3-venv
if ! usable; then
    echo "setup-python: python3 must be 3.11 or later, with its venv module" >&2
    exit 1
fi

python3 -m venv --clear "$environment"
"$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
cp "$requirements" "$environment/installed.txt"
