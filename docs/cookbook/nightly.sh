#!/usr/bin/env bash
# Reviews the commits since its last run, and keeps what it found in the loop's scratch space.
# Usage: orcr loop create nightly "0 3 * * *" --timeout 1h -- ./nightly.sh
set -euo pipefail
notes=$ORCR_LOOP_DATA_DIR/notes.md mark=$ORCR_LOOP_DATA_DIR/reviewed
touch "$notes"

head=$(git rev-parse HEAD)
if [ -f "$mark" ]; then commits=$(git log --patch "$(cat "$mark")..$head"); else commits=$(git show "$head"); fi
[ -n "$commits" ] || { echo "${ORCR_PATH%%/*}: nothing new." && exit 0; }

found=$(printf 'Report the risks in these commits that your notes lack.\n\nNotes:\n%s\n\n%s' "$(cat "$notes")" "$commits" |
  orcr agent ask --profile reviewer --fail-blocked --format text -p -)

# The mark moves last, so the commits of a night that fails are reviewed the next night.
echo "$found" | tee -a "$notes"
echo "$head" >"$mark"
