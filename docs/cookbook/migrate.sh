#!/usr/bin/env bash
# Migrates files one at a time, testing after each. As a workflow it goes on where it stopped.
# Usage: orcr workflow run migrate -- ./migrate.sh GOAL TEST_COMMAND FILE...
set -euo pipefail
goal=$1 tests=$2
shift 2

# On a resume this answer is replayed, so the prompts that quote it are the same too.
plan=$(orcr agent ask --profile explore --fail-blocked --format text -p "Write short rules for this migration: $goal")

for file in "$@"; do
  orcr agent ask --check "$tests" -p "Migrate $file, and no other file, by these rules: $plan" >/dev/null
  echo "Migrated $file"
done
