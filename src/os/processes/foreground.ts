import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { constants } from "node:os";
import type { Environment } from "../environment.js";
import { ignoreErrors } from "../ignore-errors.js";
import { SIGNALLED } from "../shell.js";
import { adoptChild } from "./family.js";

export interface Foreground {
  argv: string[];
  env: Environment;
  cwd?: string;
}

/** Leaves the alternate screen, shows the cursor, and turns off reports of the mouse, focus, pastes and key codes. */
const RESET = "\x1b[?1049l\x1b[?25h\x1b[?1000;1002;1003;1004;1006;2004l\x1b[<u\x1b[>4m\x1b[m";

/** Runs a program on this process's terminal, and gives its exit code as a shell would. `abort` sends it SIGTERM. */
export async function runInForeground({ argv, env, cwd = "/" }: Foreground, abort?: AbortSignal): Promise<number> {
  const [program = "", ...args] = argv;
  const child = spawn(program, args, { cwd, env, stdio: "inherit" });
  adoptChild(child, env);
  abort?.addEventListener("abort", () => child.kill());
  const [code, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
  if (signal === null) return code;
  // A killed program has not reset the terminal, which may also have been closed.
  ignoreErrors(() => writeSync(1, RESET));
  return SIGNALLED + constants.signals[signal];
}

/** Turns SIGHUP into an abort, so that this process can clean up after its terminal is closed. */
export function trapHangUp(): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.on("SIGHUP", abort);
  return { signal: controller.signal, [Symbol.dispose]: () => void process.off("SIGHUP", abort) };
}
