import { readFileSync } from "node:fs";
import { join } from "node:path";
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
  const [first, takenOver] = [new Map<string, number>(), new Map<string, number>()];
  const data = join(world.orcrHome, "data");
  for (const file of filesIn(data).filter((path) => /[0-9a-f-]{36}\.jsonl$/.test(path))) {
    const contents = readFileSync(join(data, file), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line).message?.content);
    for (const prompt of contents.filter((content) => typeof content === "string")) {
      const times = prompt.includes("The request, which is yours to finish:") ? takenOver : first;
      for (const [, mark] of prompt.matchAll(/^@sh : (mark-\S+)$/gm)) times.set(mark, (times.get(mark) ?? 0) + 1);
    }
  }
  for (const [mark, times] of takenOver) first.set(mark, Math.max(times, first.get(mark) ?? 0));
  // The mock obeys the whole request again there, and so starts another child with the same prompt.
  for (const [mark, times] of takenOver) {
    const children = first.get(`${mark}-child`);
    if (children) first.set(`${mark}-child`, Math.max(children - times, 1));
  }
  return first;
}
