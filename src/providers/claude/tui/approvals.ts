import { randomUUID } from "node:crypto";
import type { Answer, SessionEvent } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import type { Hook } from "../../shared/tui.js";
import { Approvals } from "../turn/approvals.js";

/** The questions and requests for approval that hooks are holding. Claude shows a dialog too; the first answer wins. */
export class Holds {
  private readonly hooks = new Map<string, Hook>();
  private readonly reasons = new Set<string>();
  private readonly approvals: Approvals;

  constructor(launch: Launch, emit: (event: SessionEvent) => void) {
    this.approvals = new Approvals(launch, {
      emit,
      reply: (id, { response: decision }) => {
        this.hooks.get(id)?.reply({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
        this.hooks.delete(id);
      },
      denied: ({ tool_name: tool, input }, { why, outOfBounds }) => {
        this.reasons.add(why.trim());
        emit({ type: "denied", tool, input, outOfBounds });
      },
    });
  }

  add(hook: Hook, tool_name: string, input: Record<string, unknown>): void {
    const id = randomUUID();
    const [, server] = /^mcp__(.+?)__/.exec(tool_name) ?? [];
    this.hooks.set(id, hook);
    this.approvals.decide({ id, tool_name, input, mcp_server: server ? { name: server } : undefined });
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  /** Whether a call with this output was denied here, and so has been reported. */
  hasDenied(output: string): boolean {
    return [...this.reasons].some((why) => output.includes(why));
  }

  /** For when a person has answered, or Claude has dropped the turn. */
  withdrawBefore(epochMs: number): void {
    // The oldest is the one on show, so it goes last.
    for (const [id, { at }] of [...this.hooks].reverse()) {
      if (at >= epochMs) continue;
      this.hooks.delete(id);
      this.approvals.withdraw(id);
    }
  }
}
