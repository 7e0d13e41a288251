import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeSync } from "node:fs";
import type { Environment } from "./environment.js";

export interface Foreground {
  argv: string[];
  env: Environment;
  cwd?: string;
}

/** Leaves the alternate screen, shows the cursor, and turns off reports of the mouse, focus, pastes and key codes. */
const RESET = "\x1b[?1049l\x1b[?25h\x1b[?1000;1002;1003;1004;1006;2004l\x1b[<u\x1b[>4m\x1b[m";

/** Lends this process's terminal to a program, and gives its exit code, or null if a signal ended it. */
export async function runInForeground({
  argv: [program = "", ...args],
  env,
  cwd = "/",
}: Foreground): Promise<number | null> {
  const child = spawn(program, args, { cwd, env, stdio: "inherit" });
  // This process must outlast a closed terminal, to clear up after the program.
  const hangUp = (): boolean => child.kill("SIGHUP");
  process.on("SIGHUP", hangUp);
  const [code] = (await once(child, "exit")) as [number | null];
  try {
    if (code === null) writeSync(1, RESET);
  } catch {
    // The terminal has been closed.
  }
  return code;
}
