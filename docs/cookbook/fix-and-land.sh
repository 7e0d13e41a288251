#!/usr/bin/env bash
# Fixes each file in a git worktree of its own, and lands each fix that passes the tests as one commit.
# Usage: fix-and-land.sh TASK TEST_COMMAND FILE...
set -euo pipefail
task=$1 tests=$2 team=fix-$(date +%s)-$$
shift 2

# One that fails holds up no other, and the landing reports it.
printf '%s\n' "$@" | orcr fanout --path "$team" --items - --worktree --check "$tests" -p "In {item}: $task" >/dev/null || true

orcr agent land "$team/*" --squash --check "$tests" --resolve | jq -r '.result.landings[]? | "\(.path): \(.status)"'
