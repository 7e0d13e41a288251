#!/bin/sh
# Tests a copy of the installed checkout on another major version of Node, from conda-forge: sh scripts/test-on-node.sh 24
set -eu
version=$1
copy=$(mktemp -d /tmp/orcr-node-XXXXXX)
trap 'rm -rf "$copy"' EXIT
# Under root, the tests run orcr as another user.
chmod 755 "$copy"
micromamba create -q -y -p "$copy/node" --override-channels -c conda-forge "nodejs=$version"

mkdir "$copy/orcr"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - node_modules | tar -x -C "$copy/orcr"
ln -s "$PWD/test/clis/node_modules" "$copy/orcr/test/clis/node_modules"
cd "$copy/orcr"
export PATH="$copy/node/bin:$PATH"
echo "On Node $(node --version)"

# As after a user's upgrade, the addon is the old Node's, and orcr must say how to mend it.
npm run -s build
fix=$(ORCR_HOME="$copy/home" dist/orcr.cjs agent ls 2>/dev/null | jq -er '.error | select(.code == "store_unavailable") | .details.fix')
CFLAGS=-O0 CXXFLAGS=-O0 JOBS=max npm_config_nodedir="$copy/node" sh -c "$fix"

npm run -s test:core
npx vitest run --project linux test/hostile/node test/conformance/headless/claude -t "env-file|a conversation keeps"
ORCR_HOME="$copy/home" dist/orcr.cjs status --self-test >/dev/null
