import { randomUUID } from "node:crypto";
import type { Hook } from "../../shared/tui.js";
import { Approvals } from "../turn/approvals.js";

/** The requests that arrive through PermissionRequest hooks. Claude shows a dialog too, and the first answer wins. */
export class HookApprovals extends Approvals {
  /** When each unanswered hook ran, by request id. */
  private readonly askedAt = new Map<string, number>();
  private readonly denialReasons = new Set<string>();

  add(hook: Hook, tool: string, input: Record<string, unknown>): void {
    const id = randomUUID();
    const [, name] = /^mcp__(.+?)__/.exec(tool) ?? [];
    this.askedAt.set(id, hook.at);
    this.decide(id, { tool_name: tool, input, mcp_server: name ? { name } : undefined }, (decision, denial) => {
      if (denial) {
        this.denialReasons.add(denial.why.trim());
        this.emit({ type: "denied", tool, input, outOfBounds: denial.outOfBounds });
      }
      hook.reply({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
      this.askedAt.delete(id);
    });
  }

  /** Whether a call with this output was denied here, and so has been reported. */
  hasDenied(output: string): boolean {
    return [...this.denialReasons].some((why) => output.includes(why));
  }

  /** Drops the requests made before that time, because a person has answered them or Claude has ended the turn. */
  withdrawBefore(epochMs: number): void {
    // The caller is being shown the oldest, so withdrawing it last shows no other in between.
    for (const [id, at] of [...this.askedAt].reverse()) {
      if (at >= epochMs) continue;
      this.askedAt.delete(id);
      this.withdraw(id);
    }
  }
}
