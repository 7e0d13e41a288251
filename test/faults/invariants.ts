import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesIn } from "../support/files.js";
import { withStore } from "../support/store.js";
import type { World } from "../support/world.js";
import { AUDIT, brokenRecords, HOOK_AUDIT } from "./records.js";

export function audit(world: World) {
  withStore(world, (store) => store.exec([...AUDIT, ...HOOK_AUDIT].join(";")));
}

/** What is wrong with the store and the transcripts, once every agent has ended. */
export function brokenWorld(world: World, maxLive: number, accepted: Map<string, number>) {
  const given = timesGiven(world);
  return withStore(world, (store) =>
    brokenRecords((sql, ...values) => store.prepare(sql).all(...values), { maxLive, accepted, given }),
  );
}

export function leftovers(world: World) {
  const files = ["env", "locks"].flatMap((folder) =>
    filesIn(join(world.orcrHome, folder)).map((file) => join(folder, file)),
  );
  const intents = withStore(world, (store) => store.prepare("SELECT plan FROM intents").pluck().all());
  return [
    ...intents.map((plan) => `an undo or a landing is unfinished: ${plan}`),
    ...world.processes().map(({ command }) => `a process is left: ${command}`),
    ...files.filter((file) => !file.startsWith("env/seen/")).map((file) => `a file is left: ${file}`),
  ];
}

/** How often each marked prompt reached a provider, on the word of the mock's own transcripts. A fallback gets it once more. */
function timesGiven(world: World) {
  const given = markedPrompts(world);
  const marks = new Set(given.map(({ mark }) => mark));
  return new Map(
    [...marks].map((mark) => {
      const takenOver = (one: string) => given.filter((prompt) => prompt.mark === one && prompt.isTakenOver).length;
      const agents = given.filter((prompt) => prompt.mark === mark && !prompt.isTakenOver).map(({ agent }) => agent);
      // A fallback obeys the whole request again, and so may start another child with the same prompt.
      const byFallbacks = mark.endsWith("-child") ? takenOver(mark.slice(0, -"-child".length)) : 0;
      const toOneAgent = agents.map((agent) => agents.filter((one) => one === agent).length);
      return [mark, Math.max(takenOver(mark), agents.length - byFallbacks, ...toOneAgent)];
    }),
  );
}

function markedPrompts(world: World) {
  const data = join(world.orcrHome, "data");
  return filesIn(data)
    .filter((file) => /[0-9a-f-]{36}\.jsonl$/.test(file))
    .flatMap((file) =>
      readFileSync(join(data, file), "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line).message?.content)
        .filter((content) => typeof content === "string")
        .flatMap((prompt) =>
          [...prompt.matchAll(/^@sh : (mark-\S+)$/gm)].map(([, mark]) => ({
            mark,
            agent: dirname(file),
            isTakenOver: prompt.includes("The request, which is yours to finish:"),
          })),
        ),
    );
}
