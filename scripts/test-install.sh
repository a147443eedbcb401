#!/usr/bin/env bash
# Usage: test-install.sh PYTHON WHEELS
# Outside the checkout, installs the command from this repository's last commit, and the wheel in
# that folder. Each must then read a digit on the model engine, and the wheel run the README's Python.
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
python=$1
wheels=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cargo install --quiet --locked --git "file://$repository" --root installed scotopic
"$python" -m venv environment
environment/bin/pip install --quiet --disable-pip-version-check "$wheels"/scotopic-*.whl scikit-learn

from_wheel=$(environment/bin/python - <<'END'
import numpy as np
import scotopic

image = np.zeros((28, 28), dtype=np.uint8)
image[4:24, 13:16] = 255
np.save("one.npy", image)
public, keys = scotopic.Model.built_in("digits").keygen()
with scotopic.Appliance() as appliance:
    appliance.put_set("digits", keys, reveal="scores")
    print(appliance.classify("digits", public.encrypt(image)))
END
)
from_command=$(installed/bin/scotopic classify --model digits one.npy)
echo "a stroke reads as $from_wheel from the wheel, and as $from_command from the command"
[[ $from_wheel == 1 && $from_command == 1 ]]

readme=$(awk '/^```/ { inside = /python/; next } inside' "$repository/README.md" | environment/bin/python -)
echo "the README's five lines give $readme"
[[ $readme == "[0 0 1 1 1]" ]]
