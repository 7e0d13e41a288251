import { z } from "zod/v3";
import { blockedOn, type ToolUse } from "../../../contract/blocked.js";
import type { Answer, SessionEvent } from "../../session.js";
import type { Hook } from "../../tui.js";

const requestSchema = z.object({ turn_id: z.string(), tool_name: z.string(), tool_input: z.unknown() });
const shellSchema = z.object({ command: z.string(), description: z.string().nullish() });

interface Request {
  hook: Hook;
  turnId: string;
  use: ToolUse;
  reason: string | null | undefined;
}

/**
 * The PermissionRequest hooks that wait for a decision, one at a time. Codex shows its own dialog only once the hook
 * has ended, and there "No" ends the whole turn.
 */
export class Approvals {
  private queue: Request[] = [];

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  add(hook: Hook): void {
    const { turn_id: turnId, tool_name: tool, tool_input: input } = requestSchema.parse(hook.payload);
    const shell = tool === "Bash" ? shellSchema.safeParse(input).data : undefined;
    const use = shell ? { tool: "exec_command", input: { command: shell.command } } : { tool, input };
    if (this.queue.push({ hook, turnId, use, reason: shell?.description }) === 1) this.showFirst();
  }

  answer(answer: Answer): void {
    const request = this.queue.shift();
    if (request === undefined || answer.kind !== "permission") return;
    const decision = answer.allow
      ? { behavior: "allow" }
      : { behavior: "deny", message: answer.reason ?? "rejected by user" };
    request.hook.reply({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
    if (!answer.allow) this.emit({ type: "denied", ...request.use });
    this.showFirst();
  }

  /** Codex has stopped waiting for those of this turn. */
  withdraw(turnId: string): void {
    const shown = this.queue[0]?.turnId === turnId;
    this.queue = this.queue.filter((request) => request.turnId !== turnId);
    if (!shown) return;
    this.emit({ type: "unblocked" });
    this.showFirst();
  }

  private showFirst(): void {
    const [first] = this.queue;
    if (first === undefined) return;
    const blocked = blockedOn("permission", first.reason || `${first.use.tool} needs approval.`, first.use);
    this.emit({ type: "blocked", blocked });
  }
}
