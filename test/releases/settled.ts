import type { Scene } from "./recording.js";

/**
 * One of each thing that a home can hold once its turns are over. What has a key works in /, which every machine has,
 * since keys depend on the cwd. It only reads there, so that no snapshot is taken of the machine.
 */
export const SETTLED: Scene = {
  config: {
    max_live: 7,
    question_hold: "1s",
    hooks: { run_ended: ["sh", "-c", "jq -r .result.run.status >>~/ended; exit 3"] },
  },
  isCut: false,
  work: String.raw`
git init -q --template= -b main; git config user.name Ada; git config user.email ada@example.com
echo one >a.txt; git add a.txt; git commit -qm "Start"
orcr agent ask --path review/auth --gc never "Review auth"
orcr agent resume review/auth "Now fix it"
orcr agent fork review/auth --path review/second --gc never "Try another way"
orcr agent ask --path review/lead --gc never '@sh orcr agent ask --name child "@say é 漢" | jq -r .result.text'
orcr agent ask --name checked --schema '{"type": "object"}' '@say {"safe": true}'
orcr agent ask --name failed "@fail no luck" || true
orcr work add "Ship it"

orcr agent ask --name notes --gc never "@write notes.txt draft"
orcr agent resume notes "@write notes.txt final"
orcr agent ask --name undone --gc never "@write undone.txt back"
orcr agent undo undone
orcr agent ask --name landed --worktree --setup true "@write landed.txt done"
orcr agent land landed
orcr agent ask --name fallen --gc never --model scarce --fallback mock:plenty $'@on scarce @block limit\n@say fell back'
orcr agent ask --name bounded --gc never --add-dir ~/tmp --allow-host example.com "@say bounded"
orcr agent ask --name secret --env API_TOKEN=not-a-real-token-0123 '@sh echo $API_TOKEN'
(export ORCR_HOME=~/elsewhere
  orcr agent ask --name imported --key carried "@write imported.txt far"
  orcr agent export imported --out ~/export.json)
rm imported.txt
orcr agent import ~/export.json --apply
orcr agent ask --name asking --gc never "@ask Which? | one | two"

cd /
orcr config set permissions read_only
orcr agent ask --name keyed --key once $'@cost 0.25\n@say paid for'
orcr fanout --path files --key batch --items '["a", "b"]' "Read {item}"
orcr workflow run audit -- sh -ec '
  orcr agent ask --name step "@say first" | jq -r .result.text
  orcr agent send "$ORCR_ID" "To the run" >/dev/null
  orcr inbox | jq -r ".result.messages[].text" >&2
  test -e "$HOME/go"' || true
orcr config unset permissions
orcr loop create nightly "0 3 * * *" --tz UTC -- echo night
orcr loop pause nightly`,
  reads: [
    "agent ls --all",
    "agent wait review/auth review/second review/child checked asking",
    "agent wait notes undone landed fallen bounded secret imported",
    "agent wait failed",
    "agent logs review/auth",
    "agent logs secret",
    "agent diff notes",
    "agent diff notes --turn 2",
    "agent diff imported",
    "events --since 0",
    "usage --by path",
    "work ls",
    "workflow inspect audit",
    "workflow logs audit",
    "loop ls",
    "config get max_live",
    "config get hooks.run_ended",
  ],
};
