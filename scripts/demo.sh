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

# Runs orcr, and prints the part of its envelope that the JavaScript expression picks, as jq would.
show() {
  pick=$1
  shift
  printf '\n$ orcr %s\n' "$*" | cut -c1-110
  envelope=$("$cli" "$@")
  printf %s "$envelope" | node -p "const envelope = JSON.parse(fs.readFileSync(0)), { result } = envelope; $pick"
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

show 'result.agent.path + " is " + result.agent.status' \
  agent run -a "$provider" --host headless --permissions read_only --path demo/lead -p "$task"
show 'result.turns[0].text' agent wait demo/lead --tree
show 'result.agents.map((one) => `${one.path}: ${one.status}, started by ${one.parent_path ?? "you"}`).join("\n")' \
  agent ls --all
show 'JSON.stringify(envelope, null, 2)' agent resume demo/lead "$follow_up"
