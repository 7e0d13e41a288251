import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import type { Environment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { detachHeld, type HeldProcess, ownEnvironmentOf, ownProgram, roleOf } from "../../os/processes/programs.js";

// A spare runner is started before there is work for it. It loads its code and waits. The first attempt that this
// process opens takes its token, and `StartWorker` then lets it go on. If there is none, it exits.

let spare: { token: string; process: HeldProcess; stderrFile: string } | null = null;

export function startSpareRunner(env: Environment): void {
  const home = new Home(env);
  // A call that goes no further than its usage must not create ORCR_HOME.
  if (!existsSync(home.root)) return;
  const token = randomUUID();
  const stderrFile = home.stderrFile(token);
  const argv = [...ownProgram("runner"), token];
  const held = detachHeld(argv, roleOf({ kind: "runner", token }), ownEnvironmentOf(home, env), stderrFile);
  spare = held && { token, process: held, stderrFile };
  process.once("exit", dismissSpareRunner);
}

export function spareRunnerToken(): string | undefined {
  return spare?.token;
}

/** False if the spare runner has another token, or there is none. */
export function releaseSpareRunner(token: string): boolean {
  if (spare?.token !== token) return false;
  spare.process.release();
  spare = null;
  return true;
}

export function dismissSpareRunner(): void {
  if (!spare) return;
  const { process, stderrFile } = spare;
  spare = null;
  process.dismiss();
  ignoreErrors(() => rmSync(stderrFile));
}
