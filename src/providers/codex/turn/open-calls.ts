import { resolve } from "node:path";
import { z } from "zod/v3";
import type { SessionEvent, ToolUse } from "../../../contract/session.js";
import { isUnder } from "../../../os/files.js";
import { accessTo } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import type { RolloutEntry } from "../protocol/rollout.js";
import { allows, isConfined, isReadOnly } from "../settings/permissions.js";

/**
 * Emits `busy` while a tool or a hook is running in any of a turn's threads. It goes by the calls in the rollouts,
 * since the app server shows no script, and shows a command as open for as long as it runs in the background. It
 * also emits `denied` for each call whose output shows that it was refused.
 */
export class OpenCalls {
  usedTools = false;
  /** The thread of each open call. A subagent's has its id, and the agent's own null. */
  private readonly open = new Map<string, string | null>();
  private readonly uses = new Map<string, ToolUse>();

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  read(entry: RolloutEntry, subagent: string | null): void {
    if (entry.type === "call") {
      this.usedTools = true;
      this.uses.set(entry.id, { tool: entry.name, input: entry.input });
      // This call waits for a subagent's model, which can stall, so it doesn't count as a running tool.
      if (entry.name === "wait_agent") this.report();
      else this.begin(entry.id, subagent);
    } else if (entry.type === "output") {
      const use = this.uses.get(entry.id);
      this.uses.delete(entry.id);
      const outOfBounds = use ? classifyDenial(this.launch, use, entry.text) : null;
      if (use && outOfBounds !== null) this.emit({ type: "denied", outOfBounds, ...use });
      this.finish(entry.id);
    } else if (entry.type === "turn_end") {
      for (const [id, thread] of this.open) if (thread === subagent) this.finish(id);
    }
  }

  begin(id: string, thread: string | null): void {
    this.open.set(id, thread);
    this.report();
  }

  finish(id: string): void {
    this.open.delete(id);
    this.report();
  }

  private report(): void {
    this.emit({ type: "busy", busy: this.open.size > 0 });
  }
}

// Codex has no event for a command or a patch that its sandbox or its policy refused. The refusal shows only in the
// output of the call, or of a script that made the call.

export const outputPattern = (message: RegExp): RegExp =>
  new RegExp(`^(?:Script failed\\n.*Script error:\\n)?(?:${message.source})`, "s");

const REJECTED = outputPattern(/patch rejected: (?!empty)|approval policy is Never; reject/);
const STOPPED = outputPattern(/(?:exec_command|write_stdin) failed: [^\n]*(?:Network access |` rejected: )/);
const HOOK_BLOCKED = outputPattern(/[\w ]+ blocked by PreToolUse hook/);
const MISSING_TOOL = outputPattern(/(?:unsupported call: |TypeError: tools\.)(exec_command|view_image)\b/);
const FILE_TOOL_FAILED = outputPattern(/unable to \w+ image|apply_patch verification failed/);
const PATCH_FAILED = outputPattern(/(?:Exit code: 1\n[^\n]*\nOutput:\n)?Failed to (?:write|delete) file ([^\n]+)/);
const COMMAND_RAN = /^Chunk ID: |"exit_code":/;
const COMMAND_FAILED = /^Chunk ID: .*\n.*\nProcess exited with code [1-9]|"exit_code":[1-9]/;

/** The error of an MCP tool that would need approval, where none can be given. */
export const MCP_UNAPPROVED = /requires approval/;

/** A program's error, as in "touch: ...". It counts even with exit code 0, since a later command may succeed. */
const ERROR_LINE = /^[\w./-]+: /;
const BLOCKED_ANYWHERE = /read-only file system|^bwrap: |\b(socket|connect|listen)\b.*(EPERM|not permitted)/i;

const workdirSchema = z.object({ workdir: z.string() });

/**
 * Null if the call was not refused. Otherwise its `outOfBounds`: true if the agent's bounds or the user's settings
 * stopped it, and false if its mode or its allowed tools did.
 */
export function classifyDenial(launch: Launch, use: ToolUse, output: string): boolean | null {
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
  const lines = output.split(/\n|\\n|"output":"/).filter((line) => failed || ERROR_LINE.test(line));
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
