import { z } from "zod/v3";
import { blockedOn, type ToolUse } from "../../../contract/blocked.js";
import type { Answer } from "../../../contract/session.js";
import { HoldQueue } from "../../shared/pending-requests.js";
import type { Launch } from "../../shared/session.js";
import type { Hook, ReaderContext } from "../../shared/tui.js";
import { editsUnsandboxed, verdictOn } from "../settings/unsandboxed.js";
import { pathsInPatch } from "./patches.js";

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
export class Approvals {
  private readonly queue: HoldQueue<string>;
  /** How many of orcr's own denials the rollout has yet to show. */
  private unrecorded = 0;

  constructor(
    private readonly launch: Launch,
    private readonly context: ReaderContext,
  ) {
    this.queue = new HoldQueue(context.emit);
  }

  add(hook: Hook): void {
    const { turn_id: key, transcript_path, tool_name: tool, tool_input: input } = requestSchema.parse(hook.payload);
    const given = commandSchema.safeParse(input).data;
    const shell = tool === "Bash" ? given : undefined;
    const use = shell ? { tool: "exec_command", input: { command: shell.command } } : { tool, input };
    const paths = tool === "apply_patch" && given ? this.pathsIn(given.command, transcript_path ?? "") : null;
    const verdict = verdictOn(this.launch, paths);
    const blocked = blockedOn("permission", shell?.description || `${use.tool} needs approval.`, use);
    if (verdict) this.reply(hook, use, verdict);
    else if (this.context.byPerson) hook.reply(null);
    else this.queue.add({ key, blocked, reply: (answer) => this.reply(hook, use, answer) });
  }

  answer(answer: Answer): void {
    this.queue.answer(answer);
  }

  /** Codex has stopped waiting for those of this turn. */
  withdraw(turnId: string): void {
    this.queue.withdraw(turnId);
  }

  /** Takes a call that the rollout shows as declined, by orcr or by a hook of the user's. */
  noteDeclined(use: ToolUse): void {
    if (this.unrecorded > 0) this.unrecorded -= 1;
    else this.list(use);
  }

  private pathsIn(patch: string, rollout: string): string[] | null {
    if (!editsUnsandboxed(this.launch)) return null;
    return pathsInPatch(patch, { rollout: this.launch.permissions === "edit" ? rollout : null });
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
    this.context.emit({ type: "denied", outOfBounds: this.launch.permissions === "workspace", ...use });
  }
}
