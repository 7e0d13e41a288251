import { randomUUID } from "node:crypto";
import type { World } from "../support/world.js";

/** Puts a session where the mock looks for those that were begun without orcr. */
export function beginMockSession(world: World, prompt: string) {
  const id = randomUUID();
  const record = { type: "user", timestamp: "2020-01-01T00:00:00.000Z", message: { role: "user", content: prompt } };
  world.write(`../.orcr-mock/${id}.jsonl`, `${JSON.stringify(record)}\n`);
  return id;
}

/** Exports from one machine, and copies the file to another after any edit. Gives its path there. */
export async function carry(from: World, targets: string, to: World, edit: (file) => unknown = () => {}) {
  await from.ok(`agent export ${targets} --out ../agents.json`);
  const file = JSON.parse(from.read("../agents.json"));
  edit(file);
  return to.write("../agents.json", JSON.stringify(file));
}
