#!/usr/bin/env bash
# Runs a task, and passes the agent's questions and requests for approval on to you.
# Usage: questions.sh TASK
set -euo pipefail

# Your replies may be waiting on stdin, and orcr would warn that it has left them unread.
turn=$(orcr agent ask --permissions edit -p "$1" </dev/null)

while [ "$(jq -r .result.status <<<"$turn")" = blocked ]; do
  blocked=$(jq .result.blocked <<<"$turn")
  if [ "$(jq -r .kind <<<"$blocked")" = permission ]; then
    jq -r '"\(.message) Allow? [y/N]"' <<<"$blocked"
    read -r reply
    if [ "$reply" = y ]; then answer=--allow; else answer=--deny; fi
  else
    answers='{}'
    for id in $(jq -r '.questions[].id' <<<"$blocked"); do
      jq -r --arg id "$id" '.questions[] | select(.id == $id) | .text, "- \(.options[].label)"' <<<"$blocked"
      read -r reply
      answers=$(jq --arg id "$id" --arg reply "$reply" '.[$id] = $reply' <<<"$answers")
    done
    answer=--answers=$answers
  fi
  turn=$(orcr agent answer "$(jq -r .result.agent.id <<<"$turn")" "$answer" </dev/null)
done

jq -r .result.text <<<"$turn"
