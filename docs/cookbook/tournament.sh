#!/usr/bin/env bash
# Claude and Codex each try a task in a git worktree, and the change that passes the tests lands. If both do, a judge picks.
# Usage: tournament.sh TASK TEST_COMMAND
set -euo pipefail
task=$1 tests=$2 team=tournament-$(date +%s)-$$

for provider in claude codex; do
  orcr agent run -a $provider --path "$team/$provider" --worktree --check "$tests" -p "$task" >/dev/null
done

# Losers are expected, so only the lack of a winner is a failure.
passed=$({ orcr agent wait "$team/*" || true; } |
  jq '[.result.turns[] | select(.semantic_outcome == "validated" and .files_changed != []) | .agent.ref]')
[ "$passed" != '[]' ] || { echo "No change passed the tests. They are kept in $team." && exit 1; }

winner=$(jq -r first <<<"$passed")
if [ "$(jq length <<<"$passed")" -gt 1 ]; then
  ballot=$(jq '{type: "object", required: ["winner"], properties: {winner: {enum: .}}}' <<<"$passed")
  winner=$(orcr agent ask --profile reviewer --schema "$ballot" --with-changes "$team/*" \
    -p "Pick the better of these changes. The task was: $task" | jq -r .result.output.winner)
fi

orcr agent land "$winner" --squash --check "$tests" >/dev/null
echo "Landed the change by ${winner##*/}."
orcr agent kill "$team/*" >/dev/null
orcr agent rm --force "$team/*" >/dev/null
