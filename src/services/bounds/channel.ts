import { type ChildProcess, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { ownProgram } from "../../os/processes/programs.js";
import { makeFifos, openFifo } from "../../os/streams/fifo.js";
import type { Launch } from "../../providers/shared/session.js";

// A sandboxed shell can neither write the store nor start a lasting process. So `orcr` there writes an id to
// `REQUESTS_FIFO` in the agent's channel folder, which no other sandbox can see, and makes two more FIFOs of that name. A
// process outside the sandbox then runs the verb, and talks over those two.

export const REQUESTS_FIFO = "requests";
/** Follows the id of a call that was not made after all, as with `--help`. */
export const UNUSED = "unused";
const CALL_ID = /^[0-9a-f-]{36}$/;
/** More than any request has. The rest of a longer line is dropped. */
const KEPT_CHARS = 100;

/** Listens for calls from the agent's shell. Each gets a process with the agent's environment and launch token. */
export function serveChannel({ bounds, env }: Launch): Disposable | null {
  const folder = bounds?.shellEnv[CHANNEL_VARIABLE];
  if (folder === undefined) return null;
  const path = join(folder, REQUESTS_FIFO);
  let requests = openFifo(path, "both");
  if (!requests) {
    rmSync(path, { recursive: true, force: true });
    makeFifos(path);
    requests = openFifo(path, "both");
  }
  const [program = "", ...args] = ownProgram("channel");
  const children = new Map<string, ChildProcess>();
  let unfinished = "";
  requests?.on("data", (chunk: Buffer) => {
    const lines = (unfinished + chunk.toString("latin1")).split("\n");
    unfinished = lines.pop()?.slice(0, KEPT_CHARS) ?? "";
    for (const line of lines) {
      const [id = "", word] = line.split(" ", 2);
      if (word === UNUSED) children.get(id)?.kill("SIGTERM");
      if (word !== undefined || !CALL_ID.test(id)) continue;
      // If it can't start, the caller times out and reports that.
      const child = ignoreErrors(() =>
        spawn(program, [...args, join(folder, id)], { cwd: "/", env, detached: true, stdio: "ignore" }),
      );
      child?.on("error", () => {}).once("close", () => children.delete(id));
      if (child) children.set(id, child);
    }
  });
  return { [Symbol.dispose]: () => requests?.destroy() };
}
