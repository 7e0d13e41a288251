import { resolve } from "node:path";
import { z } from "zod/v3";
import type { ToolUse } from "../../../contract/blocked.js";
import type { SessionEvent } from "../../../contract/session.js";
import { isUnder } from "../../../os/files.js";
import { accessTo } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import type { RolloutEntry } from "../protocol/rollout.js";
import { allows, isConfined, isReadOnly } from "../settings/allowed-tools.js";

// Codex has no event for a command or a patch that its sandbox or its policy refused. That shows only in what the model is told,
// which is the output of a direct call, or of a script that made the call.

const said = (message: RegExp): RegExp =>
  new RegExp(`^(?:Script failed\\n.*Script error:\\n)?(?:${message.source})`, "s");

const REJECTED = said(/patch rejected: (?!empty)|approval policy is Never; reject/);
const STOPPED = said(/(?:exec_command|write_stdin) failed: [^\n]*(?:Network access |` rejected: )/);
const HOOK_BLOCKED = said(/[\w ]+ blocked by PreToolUse hook/);
const MISSING_TOOL = said(/(?:unsupported call: |TypeError: tools\.)(exec_command|view_image)\b/);
const FILE_TOOL_FAILED = said(/unable to \w+ image|apply_patch verification failed/);
const PATCH_FAILED = said(/(?:Exit code: 1\n[^\n]*\nOutput:\n)?Failed to (?:write|delete) file ([^\n]+)/);
const COMMAND_RAN = /^Chunk ID: |"exit_code":/;
const COMMAND_FAILED = /^Chunk ID: .*\n.*\nProcess exited with code [1-9]|"exit_code":[1-9]/;

/** As a program reports its own error. A later command of the same call may still succeed. */
const COMPLAINT = /^[\w./-]+: /;
const BLOCKED_ANYWHERE = /read-only file system|^bwrap: |\b(socket|connect|listen)\b.*(EPERM|not permitted)/i;

const workdirSchema = z.object({ workdir: z.string() });

/** Finds the refused calls among a rollout's entries. */
export class Denials {
  private readonly calls = new Map<string, ToolUse>();

  constructor(private readonly launch: Launch) {}

  read(entry: RolloutEntry): SessionEvent | null {
    if (entry.type === "call") this.calls.set(entry.id, { tool: entry.name, input: entry.input });
    if (entry.type !== "output") return null;
    const use = this.calls.get(entry.id);
    this.calls.delete(entry.id);
    const outOfBounds = use ? judge(this.launch, use, entry.text) : null;
    return use && outOfBounds !== null ? { type: "denied", outOfBounds, ...use } : null;
  }
}

/** Null if the call was not refused. Otherwise whether its bounds or the user's settings stopped it, rather than the agent's role. */
function judge(launch: Launch, use: ToolUse, output: string): boolean | null {
  if (STOPPED.test(output) || HOOK_BLOCKED.test(output)) return true;
  if (!isConfined(launch)) return null;
  if (REJECTED.test(output)) return !isReadOnly(launch);
  const missing = MISSING_TOOL.exec(output)?.[1];
  if (missing) return allows(launch, "read") || (missing === "exec_command" && allows(launch, "shell"));
  // A patch that leads out through a link is stopped only as it is applied.
  const unwritten = PATCH_FAILED.exec(output)?.[1];
  if (unwritten)
    return launch.bounds && accessTo(launch.bounds, resolve(launch.cwd, unwritten)) !== "write" ? true : null;

  const failed = COMMAND_FAILED.test(output) || FILE_TOOL_FAILED.test(output);
  if (!failed && !COMMAND_RAN.test(output)) return null;
  const cwd = resolve(launch.cwd, workdirSchema.safeParse(use.input).data?.workdir ?? ".");
  const lines = output.split(/\n|\\n|"output":"/).filter((line) => failed || COMPLAINT.test(line));
  return lines.some((line) => isSandboxError(launch, cwd, line)) || null;
}

/** Some errors are the sandbox's only if they are about a path that it guards. */
function isSandboxError({ bounds }: Launch, cwd: string, line: string): boolean {
  if (BLOCKED_ANYWHERE.test(line) || (process.platform === "darwin" && /not permitted/i.test(line))) return true;
  if (bounds === null) return false;
  const names = (isGuarded: (path: string) => boolean): boolean =>
    line.split(/[\s'"`\u2018\u2019:,\\\0]+/).some((word) => word !== "" && isGuarded(resolve(cwd, word)));
  if (/permission denied/i.test(line)) return names((path) => accessTo(bounds, path) === "none");
  if (/is a directory|EISDIR/i.test(line)) return names((path) => bounds.readOnly.includes(path));
  const guarded = [...bounds.readOnly, ...bounds.hidden];
  return /resource busy/i.test(line) && names((path) => guarded.some((one) => isUnder(one, path)));
}
