#!/usr/bin/env bash
# Usage: test-wide.sh SCOTOPIC ENGINE...
# Builds a table of 2^27 entries, and decrypts a result of 54 bits with it on each engine.
set -euo pipefail

scotopic=$(realpath "$1")
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

start=$SECONDS
"$scotopic" table build --curve bn254-beuchat --bits 27 -o wide.table
if ((SECONDS - start > 300)); then
    echo "the table took more than five minutes" >&2
    exit 1
fi

x=(94906267 12345) y=(-94906281 54321)
expected=$((x[0] * y[0] + x[1] * y[1]))
((-expected >> 53 == 1))
echo "${x[*]}" >x.csv
echo "${y[*]}" >y.csv
echo 1 1 >weights.csv
"$scotopic" qf setup --curve bn254-beuchat --dimension 2 --bound 2^27 --master-key master.key --public-key public.key
"$scotopic" qf keygen --master-key master.key --diagonal weights.csv --result-bound 2^54 --variable-time -o wide.key
"$scotopic" qf encrypt --public-key public.key x.csv y.csv -o wide.ct

for engine in "$@"; do
    start=$SECONDS
    found=$("$scotopic" qf decrypt --engine "$engine" --table wide.table --key wide.key wide.ct --stats)
    echo "$engine: $found in $((SECONDS - start)) s; expected $expected"
    [[ $found == "$expected" ]]
done
