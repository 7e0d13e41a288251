import type { Scene } from "./recording.js";

/**
 * Work of every kind in flight, when the power goes. Each turn or hook that does something writes its name to `~/ran`. The
 * workflow works in /, which every machine has, since a step is known by its cwd.
 */
export const CUT: Scene = {
  config: { max_live: 2, hook_timeout: "1h", hooks: { blocked: ["sh", "-c", "echo hook >>~/ran; sleep 3600"] } },
  isCut: true,
  work: String.raw`
git init -q --template= -b main; git config user.name Ada; git config user.email ada@example.com
echo one >a.txt; git add a.txt; git commit -qm "Start"
orcr agent ask --name branched --worktree --gc never "@write b.txt two"
orcr agent ask --name reader --gc never "@say ready"
orcr agent ask --name asking --gc never "@ask Which? | one | two"
orcr agent ask --name approving --gc never --permissions edit "@write ../approved.txt yes"
orcr agent run --name limited --model scarce --on-limit wait "@block limit 1h"
until orcr agent inspect limited | grep -q waiting_for_limit; do sleep 0.1; done

cat >audit.sh <<'END'
step() { orcr agent ask --permissions read_only --name "$1" "@sh echo $1 >>~/ran; $2 echo $1" | jq -r .result.text; }
step first
step second 'until [ -e ~/go ]; do sleep 0.05; done;'
step third
END
(cd /; orcr workflow run audit --detach -- sh -e ~/work/audit.sh)
orcr agent run --name running "@sh echo half >half.txt; echo running >>~/ran; sleep 3600"
until grep -qs second ~/ran && grep -q running ~/ran && [ $(grep -c hook ~/ran) = 2 ]; do sleep 0.1; done
while orcr agent ls | grep -q '"status":"starting"'; do sleep 0.1; done

orcr agent send running "Mind the tests"
orcr agent send reader "Read me"
orcr agent interrupt reader
orcr agent send main "A note to self"
for name in next last; do orcr agent run --path "queued/$name" "@sh echo $name >>~/ran"; done
orcr fanout --path team --items '["a", "b", "c"]' --concurrency 1 --wait 0 "@sh echo {item} >>~/ran"
orcr loop create daily "$(date -u -d '2 hours' '+%-M %-H * * *')" --tz UTC -- \
  orcr agent ask --name chore "@sh echo chore >>~/ran"`,
  reads: ["agent ls --all", "events --since 0", "workflow inspect audit", "loop ls"],
};
