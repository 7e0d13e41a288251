import { randomUUID } from "node:crypto";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Reopening } from "../../core/requests/reopen.js";
import { type Lock, takeLock } from "../../os/locks/lock.js";
import { type Foreground, runInForeground, trapHangUp } from "../../os/processes/foreground.js";
import type { AgentRow } from "../../store/agents.js";
import type { AttachmentRow } from "../../store/attachments.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { releaseAttachment } from "../sweep/attachments.js";
import { until } from "../waits/until.js";

const LOCK_WAIT_MS = 1000;

/** How an attachment ended: with the program's exit code, because another person took over, or with the agent. */
export type AttachEnd = number | "displaced" | "ended";

/** A person's terminal attached to an agent. A newer attachment displaces it, and it ends when this process does. */
export class Attachment implements AsyncDisposable {
  readonly id = randomUUID();
  private readonly lock: Lock | null;

  constructor(
    private readonly call: Call,
    private readonly agent: AgentRow,
  ) {
    this.lock = takeLock(call.runtime.home.lockFile(this.id), LOCK_WAIT_MS);
  }

  /** With `reopening` the person opens the agent's session themselves. Returns the agent as it is then. */
  begin(takeover: boolean, reopening: Reopening | null): AgentRow {
    const { id, agent, call } = this;
    return dispatch(call.runtime, { type: "PersonAttached", id, agentId: agent.id, takeover, reopening });
  }

  /** Ends the earlier attachments, and waits for their processes to go. */
  async displaceOthers(): Promise<void> {
    const all = this.attachments();
    const own = all.findIndex(({ id }) => id === this.id);
    for (const other of all.filter((_, index) => index < own)) await releaseAttachment(this.call.runtime, other.id);
  }

  /** Runs the program in this terminal for as long as the attachment lasts. */
  async show(program: Foreground): Promise<AttachEnd> {
    const { runtime, signal } = this.call;
    signal.throwIfAborted();
    const early = this.cutOff();
    if (early) return early;
    using hangUp = trapHangUp();
    const exited = new AbortController();
    const env = { ...program.env, ORCR_HOME: runtime.home.root, [LAUNCH_VARIABLE]: this.id };
    const running = runInForeground({ ...program, env });
    running.catch(() => {}).then(() => exited.abort());
    await until(runtime, () => this.cutOff() !== null, {
      waitMs: null,
      signal: AbortSignal.any([signal, hangUp.signal, exited.signal]),
    });
    const cut = this.cutOff();
    await this.release();
    const code = await running;
    signal.throwIfAborted();
    return cut ?? code;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.release();
    this.lock?.release();
  }

  private release(): Promise<void> {
    return releaseAttachment(this.call.runtime, this.id);
  }

  private cutOff(): "displaced" | "ended" | null {
    if (this.call.runtime.store.agents.find(this.agent.id)?.ended_at !== null) return "ended";
    return this.attachments().at(-1)?.id === this.id ? null : "displaced";
  }

  private attachments(): AttachmentRow[] {
    return this.call.runtime.store.attachments.of(this.agent.id);
  }
}
