import { closeSync, constants, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import { z } from "zod/v3";
import { readJsonFile } from "../../os/json.js";
import type { Hook, HookKind } from "../../providers/shared/tui.js";

const commonSchema = z.object({
  session_id: z.string(),
  transcript_path: z.string().nullish(),
  model: z.string().optional().catch(undefined),
  prompt: z.string().default(""),
  prompt_id: z.string().optional(),
  turn_id: z.string().optional(),
  /** Set in a subagent's hooks. */
  agent_id: z.string().nullish(),
});
export type HookFacts = z.infer<typeof commonSchema>;

/** Reads a hook's payload and deletes it. `facts` is undefined if it is not what the TUI should have written. */
export function takeHook(kind: HookKind, file: string): { hook: Hook; facts: HookFacts | undefined } {
  const at = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const payload = readJsonFile(file);
  rmSync(file, { force: true });
  const hook: Hook = { kind, payload, at, reply: (output) => reply(`${file}.reply`, output) };
  return { hook, facts: commonSchema.safeParse(payload).data };
}

/** The prompt in a hook's payload. The file stays, for the session that will follow the turn. */
export function promptIn(file: string): string {
  return commonSchema.safeParse(readJsonFile(file)).data?.prompt ?? "";
}

function reply(pipe: string, output: object | null): void {
  let probe: number | undefined;
  try {
    // This fails, where a plain open would wait for ever, if the hook has been killed.
    probe = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    writeFileSync(pipe, `${output === null ? "" : JSON.stringify(output)}\n`);
  } catch {
    // The hook has exited, as it does when a person answers in the TUI first.
  } finally {
    if (probe !== undefined) closeSync(probe);
    rmSync(pipe, { force: true });
  }
}
