#!/usr/bin/env bash
# Usage: setup-promtool.sh FILE
# Takes promtool from PATH, or out of Debian's package. Installing that would start a server.
set -euo pipefail

mkdir -p "$(dirname "$1")"
if installed=$(command -v promtool); then
  ln -sf "$installed" "$1"
  exit
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# It has lists of its own, so it needs no root and waits for no other apt.
mkdir -p "$folder/partial"
apt=(apt-get -qq -o "Dir::State::Lists=$folder" -o "Dir::Cache=$folder" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
(cd "$folder" && { "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus; })
dpkg-deb --extract "$folder"/*.deb "$folder/files"
mv "$folder/files/usr/bin/promtool" "$1"
