#!/bin/sh
# Runs after each install, in this folder, to do once what every test would otherwise pay for.
set -eu
ready="$PWD/node_modules/.ready"
mkdir -p "$ready"

# Qwen Code needs Node 22, which can also keep its compiled code, and Gemini's, between starts.
is_new() { "$1" -e 'process.exit(Number.parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; }
if ! is_new "$ready/node/bin/node"; then
  rm -rf "$ready/node"
  if ! is_new node; then
    if ! command -v micromamba >/dev/null; then
      echo "The tests of Qwen Code need Node 22: run them on that or later, or install micromamba to fetch it." >&2
      exit 1
    fi
    micromamba create -q -y -p "$ready/node" --override-channels -c conda-forge nodejs=22.22.3
  fi
fi

# Copilot unpacks 230 MB at its first start in each HOME.
env -i PATH="$PATH" HOME="$ready" COPILOT_PKG_CACHE_HOME="$ready/copilot" COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false \
  node_modules/.bin/copilot --version
chmod -R a+rX "$ready"
