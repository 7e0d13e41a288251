#!/usr/bin/env bash
# Tries each approach in a git worktree of its own, and applies the best change that passes the tests.
# Usage, at the top of a repository: tournament.sh TASK TEST_COMMAND APPROACH...
set -euo pipefail
task=$1 tests=$2
shift 2
patches=$(mktemp -d)
trap 'rm -r "$patches"' EXIT

# Losers are expected, so only the lack of any result is a failure.
entries=$(printf '%s\n' "$@" | orcr fanout --items - --worktree --check "$tests" -p "Approach: {item}. Task: $task") ||
  jq -e '.kind == "fanout"' <<<"$entries" >/dev/null
passed=$(jq '[.result.items[] | select(.turn.semantic_outcome == "validated" and (.turn.agent.worktree.removed | not))]' <<<"$entries")
[ "$passed" != '[]' ] || { echo 'No change passed the tests.' && exit 1; }

jq -r '.[] | "\(.index) \(.turn.agent.worktree | "\(.base) \(.path)")"' <<<"$passed" | while read -r index base path; do
  git -C "$path" add --all
  git -C "$path" diff --cached --binary "$base" >"$patches/$index"
done

ballot=$(jq '{type: "object", required: ["winner"], properties: {winner: {enum: map(.index)}}}' <<<"$passed")
winner=$({
  echo "Pick the best of these changes by its number. The task was: $task"
  for patch in "$patches"/*; do echo "## ${patch##*/}" && cat "$patch"; done
} | orcr agent ask --profile reviewer --schema "$ballot" -p - | jq .result.output.winner)
git apply "$patches/$winner"
jq -r ".result.items[$winner] | \"Applied: \(.item)\"" <<<"$entries"

# orcr never deletes a worktree that has work in it.
jq -r '.result.items[].turn.agent.worktree | select(.removed == false) | "\(.branch) \(.path)"' <<<"$entries" |
  while read -r branch path; do git worktree remove --force "$path" && git branch -qD "$branch"; done
