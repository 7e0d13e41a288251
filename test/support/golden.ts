import { resolve } from "node:path";
import { expect } from "vitest";
import type { World } from "./world.js";

/** Holds an output against `golden/NAME`, with what differs from run to run masked. `vitest -u` rewrites it. */
export async function expectGolden(world: World, name: string, output: string | object) {
  const ids: string[] = [];
  const text = (typeof output === "string" ? output : `${JSON.stringify(output, null, 2)}\n`)
    .replaceAll(world.home, "<home>")
    .replaceAll(world.stage, "<stage>")
    .replaceAll(process.execPath, "<stage>/node")
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, (id) => `<id ${ids.indexOf(id) + 1 || ids.push(id)}>`)
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "<time>")
    .replace(/"pid": \d+/g, '"pid": "<pid>"')
    .replace(/"(queued|startup|wall|median|duration)_ms": \d+/g, '"$1_ms": "<ms>"');
  await expect(text).toMatchFileSnapshot(resolve("golden", name));
}
