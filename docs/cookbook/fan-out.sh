#!/usr/bin/env bash
# Reviews each file with an agent of its own, then merges the reviews.
# Usage: fan-out.sh FILE...
set -euo pipefail

reviews=$(printf '%s\n' "$@" | orcr fanout --items - --profile reviewer --concurrency 4 \
  -p 'Review {item}. List only real defects, with their line numbers.')

jq -r '.result.items[] | "## \(.item)\n\(.turn.text)\n"' <<<"$reviews" |
  orcr agent ask --profile reviewer --fail-blocked --context - --format text \
    -p 'Merge these reviews into one list without duplicates, the worst defect first.'
