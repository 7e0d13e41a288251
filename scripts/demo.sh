#!/bin/sh
# A small tree of agents, in a home of its own. The argument is the provider; a real one is read-only.
set -eu

provider=${1:-mock}
ORCR_HOME=$(mktemp -d)
export ORCR_HOME ORCR_ALLOW_MOCK_PROVIDER=1
unset ORCR_ID
cli="$PWD/dist/orcr.cjs"
trap '"$cli" agent kill "/**" >/dev/null 2>&1 || true; rm -rf "$ORCR_HOME"' EXIT
trap 'exit 130' INT TERM

show() {
  printf '\n$ orcr %s\n' "$*" | head -n 2 | cut -c1-110
  "$cli" --format text "$@" </dev/null
}

if [ "$provider" = mock ]; then
  echo "This is the mock provider: no model and no account. Lines that start with @ script it."
  task='@sh orcr agent ask --name docs "@say The README covers installing." >/dev/null
@sh orcr agent ask --name tests "@say The tests run the built CLI." >/dev/null
@say I asked two agents, and both have reported.'
  follow_up='@say This is turn 2, in the same session.'
else
  echo "This runs the real $provider, read-only, on your account."
  task='With the orcr tool agent_ask, start two agents: one named docs to sum up README.md in a sentence, and one named tests to say in a sentence how test/ is laid out. Then give both answers.'
  follow_up='In one sentence: which of the two answers was more useful?'
fi

show agent run -a "$provider" --host headless --permissions read_only --path demo/lead -p "$task"
show agent wait demo/lead --tree
show agent ls --all
show agent resume demo/lead "$follow_up"
