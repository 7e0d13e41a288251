#!/bin/sh
# Readies the Temporal recipe for its test: a server from conda-forge unless one is on the PATH, and its packages.
set -eu
recipe=docs/cookbook/temporal
if ! command -v temporal >/dev/null && [ ! -x "$recipe/server/bin/temporal" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Neither temporal nor micromamba is installed, so the Temporal recipe can't be tested." >&2
    exit 1
  fi
  echo "Installing Temporal's server" >&2
  rm -rf "$recipe/server"
  micromamba create -q -y -p "$PWD/$recipe/server" --override-channels -c conda-forge temporalio-cli >&2
fi
sh scripts/set-up.sh "$recipe"
