import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createMachine } from "../support/machine.js";
import { buildStage } from "../support/stage.js";
import { editStore } from "../support/store.js";
import { saveHome, withStandIn } from "./home.js";
import { promisesOf, publishedContract } from "./promises.js";

// `npm run record-release` keeps this version's contract, and a home that it wrote, for every later one's tests.

/** One of each thing that a home can hold. It works in /, which every machine has, since keys depend on the cwd. */
const WORK = `set -e; cd /
orcr agent ask --path review/auth --gc never "Review auth"
orcr agent resume review/auth "Now fix it"
orcr agent fork review/auth --path review/second --gc never "Try another way"
orcr agent ask --path review/lead --gc never '@sh orcr agent ask --name child "@say é 漢" | jq -r .result.text'
orcr agent ask --name keyed --key once "@cost 0.25\n@say paid for"
orcr agent ask --name checked --schema '{"type": "object"}' '@say {"safe": true}'
orcr agent ask --name failed "@fail no luck" || true
orcr agent ask --name asking --gc never "@ask Which? | one | two"
orcr fanout --path files --key batch --items - "Read {item}" <<< $'a\\nb'
orcr work add "Ship it"
orcr workflow run audit -- sh -ec 'orcr agent ask --name step "@say first" | jq -r .result.text; test -e "$HOME/go"' || true
orcr loop create nightly "0 3 * * *" --tz UTC -- echo night
orcr loop pause nightly`;

const READS = [
  "agent ls --all",
  "agent wait review/auth review/second review/child checked asking",
  "agent wait failed",
  "agent logs review/auth",
  "events --since 0",
  "work ls",
  "workflow inspect audit",
  "workflow logs audit",
  "loop ls",
  "config get max_live",
];

const folder = `test/releases/${JSON.parse(readFileSync("package.json", "utf8")).version}`;
const stage = buildStage();
const machine = await createMachine(stage, { config: { max_live: 7, question_hold: "1s" } });
try {
  const { code, stderr } = await machine.sh(WORK);
  if (code !== 0) throw new Error(stderr);
  while (machine.processes().some(({ role }) => role?.startsWith("runner"))) await sleep(100);
  const readings = {};
  for (const read of READS) readings[read] = JSON.parse((await machine.sh(`orcr ${read}`)).stdout).result;
  editStore(machine, "PRAGMA wal_checkpoint(TRUNCATE)");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  saveHome(machine, `${folder}/home`);
  writeFileSync(`${folder}/readings.json`, withStandIn(machine, `${JSON.stringify(readings)}\n`));
  writeFileSync(`${folder}/contract.txt`, `${(await promisesOf(publishedContract())).join("\n")}\n`);
} finally {
  machine.destroy();
  rmSync(stage, { recursive: true });
}
