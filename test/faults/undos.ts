import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { filesIn } from "../support/files.js";
import { withStore } from "../support/store.js";
import type { World } from "../support/world.js";
import type { Errand } from "./storm.js";

// An agent changes several files in a folder of its own, and its turn is undone and redone.

const BEFORE = { edited: "old\n", deleted: "gone\n", moved: "same\n", "swap/inner": "folder\n" };
const AFTER = { edited: "new\n", "made/deep/file": "made\n", renamed: "same\n", swap: "file\n" };
const SCRIPT =
  "echo new >edited; rm -rf deleted swap moved; echo file >swap; echo same >renamed; mkdir -p made/deep; echo made >made/deep/file";

export async function editAndUndo({ world, name, pick, work, call, report }: Errand) {
  const cwd = `../desks/${name}`;
  for (const [file, content] of Object.entries(BEFORE)) world.write(`${cwd}/${file}`, content);
  if (!(await work("", SCRIPT, cwd))) return;
  for (let step = 0; step < 2 + (pick % 2); step++) {
    const outcome = await call(`agent undo ${name} ${step === 1 ? "--redo" : "--turn 1"}`);
    // Nobody else touches these files.
    if (/conflict|be written/.test(`${outcome?.error?.code} ${outcome?.error?.message}`)) report(outcome.error.message);
    if (!outcome?.ok || !world.exists(`../done/${name}`)) continue;
    const files = contentsOf(world, name);
    if (!isDeepStrictEqual(files, step === 1 ? AFTER : BEFORE)) report(`call ${step} left ${JSON.stringify(files)}`);
  }
}

/** Each undo must be whole or absent, as the store and the agent's events say. */
export function brokenUndos(world: World) {
  const sql = `SELECT path, max(undo IS NOT NULL) AS undone, coalesce((SELECT data ->> 'undone' FROM events
      WHERE agent_id = nodes.id AND type = 'restored' ORDER BY seq DESC), 0) AS told
    FROM nodes JOIN snapshots ON agent_id = nodes.id WHERE path GLOB 'undo*' GROUP BY path`;
  return withStore(world, (store) => store.prepare(sql).all()).flatMap(({ path, undone, told }) => {
    const files = contentsOf(world, path);
    // A turn that was cut short may have left anything.
    const isRight = undone
      ? isDeepStrictEqual(files, BEFORE)
      : !world.exists(`../done/${path}`) || isDeepStrictEqual(files, AFTER);
    if (isRight && undone === told) return [];
    return `an undo is not whole: ${JSON.stringify({ path, undone, told, files })}`;
  });
}

function contentsOf(world: World, name: string) {
  const folder = join(world.home, "desks", name);
  return Object.fromEntries(filesIn(folder).map((file) => [file, world.read(join(folder, file))]));
}
