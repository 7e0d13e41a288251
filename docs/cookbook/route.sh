#!/usr/bin/env bash
# Classifies a ticket, and gives it to an agent with only the rights that its kind needs.
# Usage: route.sh <TICKET_FILE
set -euo pipefail
ticket=$(cat)
kinds='{"type": "object", "additionalProperties": false, "required": ["kind"],
  "properties": {"kind": {"type": "string", "enum": ["bug", "question", "other"]}}}'

kind=$(orcr agent ask --profile explore --schema "$kinds" -p - <<<"Classify this ticket: $ticket" | jq -r .result.output.kind)

case $kind in
  bug) profile=edit job='Fix this bug, with a test' ;;
  question) profile=explore job='Answer this question from the code' ;;
  other) echo 'Left for a person.' && exit 0 ;;
esac
orcr agent ask --profile "$profile" --fail-blocked --format text -p - <<<"$job: $ticket"
