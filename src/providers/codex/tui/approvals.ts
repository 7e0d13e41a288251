import { z } from "zod/v3";
import { blockedOn, type ToolUse } from "../../../contract/blocked.js";
import { HoldQueue } from "../../holds.js";
import type { Answer, SessionEvent } from "../../session.js";
import type { Hook } from "../../tui.js";

const requestSchema = z.object({ turn_id: z.string(), tool_name: z.string(), tool_input: z.unknown() });
const shellSchema = z.object({ command: z.string(), description: z.string().nullish() });

/**
 * The PermissionRequest hooks that wait for a decision, one at a time. Codex shows its own dialog only once the hook
 * has ended, and there "No" ends the whole turn.
 */
export class Approvals {
  private readonly queue: HoldQueue<string>;

  constructor(private readonly emit: (event: SessionEvent) => void) {
    this.queue = new HoldQueue(emit);
  }

  add(hook: Hook): void {
    const { turn_id: key, tool_name: tool, tool_input: input } = requestSchema.parse(hook.payload);
    const shell = tool === "Bash" ? shellSchema.safeParse(input).data : undefined;
    const use = shell ? { tool: "exec_command", input: { command: shell.command } } : { tool, input };
    const blocked = blockedOn("permission", shell?.description || `${use.tool} needs approval.`, use);
    this.queue.add({ key, blocked, reply: (answer) => this.reply(hook, use, answer) });
  }

  answer(answer: Answer): void {
    this.queue.answer(answer);
  }

  /** Codex has stopped waiting for those of this turn. */
  withdraw(turnId: string): void {
    this.queue.withdraw(turnId);
  }

  private reply(hook: Hook, use: ToolUse, answer: Answer): void {
    if (answer.kind !== "permission") return;
    const decision = answer.allow
      ? { behavior: "allow" }
      : { behavior: "deny", message: answer.reason ?? "rejected by user" };
    hook.reply({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
    if (!answer.allow) this.emit({ type: "denied", ...use });
  }
}
