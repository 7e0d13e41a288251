import { isAbsolute } from "node:path";
import { z } from "zod/v3";
import { type Answer, blockedOn, type ToolUse } from "../../../contract/session.js";
import { parseJson } from "../../../os/json/json.js";
import { Tail } from "../../../os/streams/tail.js";
import { PendingRequests } from "../../shared/pending-requests.js";
import type { Hook, ReaderContext } from "../../shared/tui.js";
import { readRolloutEntry } from "../protocol/rollout.js";
import { editsUnsandboxed, verdictOn } from "../settings/permissions.js";

const requestSchema = z.object({
  turn_id: z.string(),
  transcript_path: z.string().nullish(),
  tool_name: z.string(),
  tool_input: z.unknown(),
});
const commandSchema = z.object({ command: z.string(), description: z.string().nullish() });

/**
 * The PermissionRequest hooks that wait for a decision, one at a time. Codex shows its own dialog only once the hook
 * has ended, and there "No" ends the whole turn.
 */
export class Approvals extends PendingRequests<string> {
  /** How many of orcr's own denials the rollout has yet to show. */
  private unrecorded = 0;

  add(hook: Hook, { byPerson }: ReaderContext): void {
    const { turn_id: key, transcript_path, tool_name: tool, tool_input: input } = requestSchema.parse(hook.payload);
    const given = commandSchema.safeParse(input).data;
    const shell = tool === "Bash" ? given : undefined;
    const use = shell ? { tool: "exec_command", input: { command: shell.command } } : { tool, input };
    const rollout = this.launch.permissions === "edit" ? (transcript_path ?? "") : null;
    const isPatch = tool === "apply_patch" && given && editsUnsandboxed(this.launch);
    const paths = isPatch ? pathsInPatch(given.command, rollout) : null;
    const verdict = verdictOn(this.launch, paths);
    const blocked = blockedOn("permission", shell?.description || `${use.tool} needs approval.`, use);
    if (verdict) this.reply(hook, use, verdict);
    else if (byPerson) hook.reply(null);
    else this.enqueue({ key, blocked, reply: (answer) => this.reply(hook, use, answer) });
  }

  /** Takes a call that the rollout shows as declined, by orcr or by a hook of the user's. */
  noteDeclined(use: ToolUse): void {
    if (this.unrecorded > 0) this.unrecorded -= 1;
    else this.list(use);
  }

  private reply(hook: Hook, use: ToolUse, answer: Answer): void {
    if (answer.kind !== "permission") return;
    const decision = answer.allow
      ? { behavior: "allow" }
      : { behavior: "deny", message: answer.reason ?? "rejected by user" };
    hook.reply({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
    if (answer.allow) return;
    if (use.tool === "exec_command" || use.tool === "apply_patch") this.unrecorded += 1;
    this.list(use);
  }

  private list(use: ToolUse): void {
    this.emit({ type: "denied", outOfBounds: this.launch.permissions === "workspace", ...use });
  }
}

const FILE_HEADER = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/;

/**
 * The paths that a patch changes, or null if they can't be known. A hook isn't told which folder they are relative to,
 * and a patch that comes through the shell may follow a `cd`. `rollout` is null if the agent has no shell.
 */
function pathsInPatch(patch: string, rollout: string | null): string[] | null {
  const headers = patch.split("\n").filter((line) => /\*\*\* .*(File|Move to):/.test(line) && !/^[+-]/.test(line));
  const paths = headers.map((line) => FILE_HEADER.exec(line.trimEnd())?.[1]?.slice(1) ?? "");
  // After a link, `..` leads elsewhere than the path's text suggests.
  if (paths.some((path) => path === "" || path.split("/").includes(".."))) return null;
  return paths.every(isAbsolute) || rollout === null || isOnlyOpenCall(patch, rollout) ? paths : null;
}

function isOnlyOpenCall(patch: string, rollout: string): boolean {
  const open = new Map<string, boolean>();
  for (const line of new Tail(rollout).lines()) {
    const entry = readRolloutEntry(parseJson(line.toString()));
    if (entry?.type === "call")
      open.set(entry.id, entry.name === "apply_patch" && String(entry.input).trim() === patch.trim());
    else if (entry?.type === "output") open.delete(entry.id);
    else if (entry?.type === "turn_end") open.clear();
  }
  return open.size === 1 && [...open.values()].every(Boolean);
}
