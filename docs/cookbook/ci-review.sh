#!/usr/bin/env bash
# Reviews a branch whose author you trust. Exits 0 if it is clean, 1 if it has defects, and 2 if it was not reviewed.
# Usage: ci-review.sh BASE_BRANCH
set -euo pipefail
findings='{"type": "object", "additionalProperties": false, "required": ["defects"],
  "properties": {"defects": {"type": "array", "items": {"type": "string"}}}}'

# No login, a rate limit, a timeout, a question, an answer in the wrong form: none of these is a pass.
if ! diff=$(git diff "$1...HEAD") ||
  ! review=$(orcr agent ask --profile reviewer --timeout 15m --schema "$findings" --context - \
    -p 'List the defects that should stop this change from being merged, each as FILE:LINE: WHAT.' <<<"$diff"); then
  echo 'Not reviewed.'
  exit 2
fi

jq -r '.result.output.defects[]' <<<"$review"
jq -e '.result.output.defects == []' <<<"$review" >/dev/null
echo 'No defects found.'
