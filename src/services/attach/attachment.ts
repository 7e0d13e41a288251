import { randomUUID } from "node:crypto";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Reopening } from "../../core/requests/reopen.js";
import { type Foreground, runInForeground, trapHangUp } from "../../os/foreground.js";
import { type Lock, takeLock } from "../../os/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { AttachmentRow } from "../../store/attachments.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { releaseAttachment } from "../sweep/sweep.js";
import { until } from "../waits/until.js";

const LOCK_WAIT_MS = 1000;

/** How a person's time with an agent ended: the program's exit code, or what took the agent from them. */
export type AttachEnd = number | "displaced" | "ended";

/** One person's time with an agent. Only the newest counts, and it ends with the process that has it. */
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
    return dispatch(this.call.runtime, {
      type: "PersonAttached",
      id: this.id,
      agentId: this.agent.id,
      takeover,
      reopening,
    });
  }

  /** Resolves when nothing is left of those who were attached before. */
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
    const running = runInForeground({ ...program, env: { ...program.env, [LAUNCH_VARIABLE]: this.id } });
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
