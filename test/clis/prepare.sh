#!/bin/sh
# Runs after each install, in this folder, to do once what every test would otherwise pay for.
set -eu
ready="$PWD/node_modules/.ready"
mkdir -p "$ready"

# Qwen Code needs Node 22, which can also keep its compiled code, and Gemini's, between starts.
if [ ! -x "$ready/node/bin/node" ]; then
  rm -rf "$ready/node"
  if node -e 'process.exit(Number.parseInt(process.versions.node) < 22 ? 0 : 1)' && command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$ready/node" --override-channels -c conda-forge nodejs=22.22.3
  else
    mkdir -p "$ready/node/bin"
    cp "$(node -p process.execPath)" "$ready/node/bin/node"
  fi
fi

# Copilot unpacks 230 MB at its first start in each HOME.
env -i PATH="$PATH" HOME="$ready" COPILOT_PKG_CACHE_HOME="$ready/copilot" COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false \
  node_modules/.bin/copilot --version
chmod -R a+rX "$ready"
