import { randomUUID } from "node:crypto";
import { OrcrError } from "../../contract/errors.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Tx } from "../../core/transaction/tx.js";
import { type Foreground, runInForeground, trapHangUp } from "../../os/foreground.js";
import { type Lock, takeLock } from "../../os/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { AttachmentRow } from "../../store/attachments.js";
import type { Call } from "../runtime/call.js";
import { releaseAttachment } from "../sweep/attachments.js";
import { until } from "../waits/until.js";

const LOCK_WAIT_MS = 1000;

/** How a person's time with an agent ended: the program's exit code, or what took the agent from them. */
export type Parting = number | "displaced" | "ended";

/** One person's hold on an agent. It is the newest attachment's, and lapses with the process that has it. */
export class Hold implements AsyncDisposable {
  readonly id = randomUUID();
  private readonly lock: Lock | null;

  constructor(
    private readonly call: Call,
    private readonly agent: AgentRow,
  ) {
    this.lock = takeLock(call.runtime.home.lockFile(this.id), LOCK_WAIT_MS);
  }

  take({ store }: Tx, { exclusive, takeover }: { exclusive: boolean; takeover: boolean }): void {
    const { id, path } = this.agent;
    if (!takeover && store.attachments.of(id).length > 0) {
      throw new OrcrError("invalid_state", `Someone is attached to ${path} already.`, {
        hint: `Displace them with \`orcr agent attach /${path} --takeover\`.`,
        retryable: true,
      });
    }
    store.attachments.insert({ id: this.id, agent_id: id, exclusive });
  }

  /** Resolves when nothing is left of those who held the agent before. */
  async displaceOthers(): Promise<void> {
    const all = this.attachments();
    const own = all.findIndex(({ id }) => id === this.id);
    for (const other of all.filter((_, index) => index < own)) await releaseAttachment(this.call.runtime, other);
  }

  /** Runs the program in this terminal for as long as the hold lasts. */
  async show(program: Foreground): Promise<Parting> {
    const { runtime, signal } = this.call;
    signal.throwIfAborted();
    const early = this.lapse();
    if (early) return early;
    using hangUp = trapHangUp();
    const exited = new AbortController();
    const running = runInForeground({ ...program, env: { ...program.env, [LAUNCH_VARIABLE]: this.id } });
    running.catch(() => {}).then(() => exited.abort());
    await until(runtime, () => this.lapse() !== null, {
      waitMs: null,
      signal: AbortSignal.any([signal, hangUp.signal, exited.signal]),
    });
    const lapse = this.lapse();
    await this.release();
    const code = await running;
    signal.throwIfAborted();
    return lapse ?? code;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.release();
    this.lock?.release();
  }

  private release(): Promise<void> {
    return releaseAttachment(this.call.runtime, { id: this.id, agent_id: this.agent.id });
  }

  private lapse(): "displaced" | "ended" | null {
    if (this.call.runtime.store.agents.find(this.agent.id)?.ended_at !== null) return "ended";
    return this.attachments().at(-1)?.id === this.id ? null : "displaced";
  }

  private attachments(): AttachmentRow[] {
    return this.call.runtime.store.attachments.of(this.agent.id);
  }
}
