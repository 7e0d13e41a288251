import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { findEnvironment, variablesOf } from "../../core/secrets/environment.js";
import { traceEnvironment } from "../../core/tracing/spans.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory } from "../../os/files.js";
import { adoptChild } from "../../os/processes/family.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { identityEnvironment } from "../../sessions/environment.js";
import type { RunRow } from "../../store/runs.js";
import type { Output } from "./output.js";

export interface Command {
  exited: Promise<{ code: number | null; signal: string | null }>;
}

export async function startCommand(runtime: Runtime, run: RunRow, output: Output): Promise<Command> {
  if (!existsSync(run.cwd)) throw new Error(`Its directory ${run.cwd} is gone.`);
  if (run.loop_data_dir !== null) makePrivateDirectory(run.loop_data_dir);
  const env = await environmentOf(runtime, run);
  const [program = "", ...args] = run.command;
  const pipes = output.openPipes(env);
  const child = spawn(program, args, { cwd: run.cwd, env, detached: true, stdio: ["ignore", ...pipes] });
  adoptChild(child, env);
  for (const pipe of pipes) closeSync(pipe);
  await once(child, "spawn");
  return { exited: once(child, "exit").then(([code, signal]) => ({ code, signal })) };
}

/** It rests on the run's own files, never on who started the supervisor. */
async function environmentOf({ home, store }: Runtime, run: RunRow): Promise<Environment> {
  const saved = findEnvironment(store, run.id);
  if (!saved) throw new Error("Its saved environment is gone or damaged.");
  const fresh =
    run.env_file === null ? {} : await (await import("../../services/runs/env-file.js")).readEnvFile(run.env_file);
  const env = { ...variablesOf(saved), ...fresh };
  const identity = identityEnvironment(home, run, store.nodes.parentOf(run), env);
  return {
    ...env,
    ...identity,
    ...traceEnvironment(store, run.id),
    PWD: run.cwd,
    [LAUNCH_VARIABLE]: run.launch as string,
  };
}
