#!/usr/bin/env bash
# Claude does a task, and Codex reviews it until it passes, three times at most.
# Usage: review-loop.sh TASK
set -euo pipefail
task=$1
verdict='{"type": "object", "additionalProperties": false, "required": ["problems"],
  "properties": {"problems": {"type": "array", "items": {"type": "string"}}}}'

author=$(orcr agent ask -a claude --fail-blocked -p "Do this, and don't commit: $task" | jq -r .result.agent.id)

for round in 1 2 3; do
  # A new reviewer each round has no earlier opinion to defend.
  problems=$(orcr agent ask -a codex --profile reviewer --schema "$verdict" --with-changes "$author" \
    -p "Review these changes. List only problems that must be fixed. The task was: $task" |
    jq -r '.result.output.problems[]?')
  if [ -z "$problems" ]; then
    echo "Approved in round $round."
    exit 0
  fi
  [ "$round" = 3 ] || orcr agent resume "$author" --fail-blocked -p "Fix what a reviewer found: $problems" >/dev/null
done

echo "Not approved: $problems"
exit 1
