import { expect } from "vitest";
import { takeSeat } from "../support/seat.js";
import type { World } from "../support/world.js";

/** Starts `orcr top` in a terminal, and waits for its first frame. The shell says `exit CODE` afterwards. */
export async function openTop(world: World, { command = "orcr top", width = 100, height = 24 } = {}) {
  const seat = await takeSeat(world, { width, height });
  await seat.enter(`${command}; echo exit $?`);
  await seat.sees("q quit");
  return {
    ...seat,
    /** Waits until the selection is on the row with this name. */
    selects: (name: string) => seat.sees(new RegExp(`^› [│├└─ ]*${name}( |$)`, "m")),
  };
}

/** An agent that has taken a turn, and stays. */
export function settle(world: World, path: string, prompt = "hello", parent?: Awaited<ReturnType<World["as"]>>) {
  return world.ok("agent ask --gc never --path", path, prompt, parent ?? {});
}

/** Makes all that has ended seem to have done so this much earlier. As the world's user, who owns the store. */
export async function ageEndings(world: World, ms: number) {
  const update = `db = sqlite3.connect(sys.argv[1]); db.execute("UPDATE nodes SET ended_at = ended_at - ${ms}"); db.commit()`;
  const { stderr } = await world.run(["python3", "-c", `import sqlite3, sys; ${update}`, `${world.orcrHome}/orcr.db`])
    .done;
  expect(stderr).toBe("");
}
