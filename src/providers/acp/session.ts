import {
  type ClientApp,
  type ContentBlock,
  client,
  RequestError,
  type RequestPermissionResponse,
  type SessionNotification,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import type { Answer, Ending, Message, SessionEvent } from "../../contract/session.js";
import { filterEnvironment } from "../../os/environment.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { settlesWithin } from "../../os/time.js";
import { failed, SILENT_INTERRUPT, throttled } from "../shared/endings.js";
import type { Installation } from "../shared/provider.js";
import type { Launch, Session } from "../shared/session.js";
import { type AcpAgent, tokenCountsSchema } from "./adapter.js";
import { Approvals, verdictOn } from "./approvals.js";
import { AcpConnection } from "./connection.js";
import { Delivery } from "./delivery.js";
import {
  apiErrorIn,
  endingOfApiError,
  endingOfError,
  endingOfTurn,
  imagesUnsupported,
  isTransient,
  unconfinedEnding,
} from "./endings.js";
import { Meter } from "./meter.js";
import { applySettings, modelsIn, type NativeSession, openNativeSession } from "./native-session.js";
import { denialNote, promptBlocks, systemPromptNote } from "./prompt-text.js";
import { setUpTurn, type TurnSetup } from "./setup.js";
import { isEdit, resultOf, toolUseOf } from "./tool-calls.js";
import { UpdateAssembler, type UpdateEvent } from "./updates.js";
import type { Notice, TurnWatcher } from "./watcher.js";

/** How long a cancelled turn gets to end by itself, which lets the agent save its session in order. */
const CANCEL_MS = 2000;
/** How long an agent may wait out a rate limit before orcr takes the waiting over, which holds no process. */
const MAX_LIMIT_WAIT_MS = 10_000;
/** How often the adapter is asked again whether an open call is at work, and the watcher to look again. */
const POLL_MS = 1000;
/** The updates that show the agent at work on the prompt. */
const PROGRESS_UPDATES = ["agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "plan"];

const responseSchema = z
  .object({ stopReason: z.string(), usage: z.unknown(), _meta: z.unknown() })
  .catch({ stopReason: "none" });
type PromptResponse = z.infer<typeof responseSchema>;

export async function openSession(agent: AcpAgent, launch: Launch): Promise<Session> {
  return new AcpSession(agent, launch, await setUpTurn(agent.adapter, launch));
}

/** One turn of an agent that speaks the Agent Client Protocol. */
class AcpSession implements Session {
  readonly events = new AsyncQueue<SessionEvent>();
  private readonly meter = new Meter((event) => this.events.push(event));
  private readonly approvals: Approvals;
  private readonly updates: UpdateAssembler;
  private readonly installation: Installation;
  private readonly connection: AcpConnection;
  private readonly native: Promise<NativeSession>;
  private watcher: TurnWatcher | undefined;
  private readonly timer = setInterval(() => this.poll(), POLL_MS).unref();
  private busy: boolean | null = null;
  private model: string | null = null;
  private message: Message | null = null;
  /** Null until the prompt is sent. Whatever the agent says before then is history. */
  private turn: { sessionId: string; response: Promise<unknown>; delivery: Delivery } | null = null;
  private limitWaitMs = 0;
  /** Set when orcr cancels the turn. Agents answer a cancel in many ways, an error and `end_turn` among them. */
  private cancelledAs: Ending | null = null;
  private ended = false;

  constructor(
    private readonly agent: AcpAgent,
    private readonly launch: Launch,
    private readonly setup: TurnSetup,
  ) {
    this.updates = new UpdateAssembler(
      launch.cwd,
      (event) => this.onEvent(event),
      (call) => this.onUnasked(call),
    );
    this.approvals = new Approvals(launch, (event) => this.events.push(event), agent.adapter, setup, this.updates);
    const { args, unset = [], notices = [] } = setup;
    for (const message of notices) this.events.push({ type: "notice", message });
    const env = filterEnvironment({ ...launch.env, ...setup.env }, (name) => !unset.includes(name));
    this.installation = { ...launch, env };
    this.connection = new AcpConnection(agent, this.installation, this.app(), args);
    this.native = this.open();
    this.native.catch((thrown: unknown) => this.end(endingOfError(agent.name, thrown)));
  }

  send(message: Message): void {
    // A second prompt would cancel the first in some agents, and queue behind it in others.
    if (this.message) {
      this.events.push({ type: "undelivered", messageId: message.id });
      return;
    }
    this.message = message;
    this.prompt(message).catch((thrown: unknown) => this.end(endingOfError(this.agent.name, thrown)));
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  interrupt(): void {
    void this.cancel({ status: "interrupted" });
  }

  async close(): Promise<void> {
    const busy = !this.ended;
    if (busy) await this.cancel({ status: "interrupted" });
    await this.connection.process.stop({ busy });
    this.setup.clear();
  }

  private app(): ClientApp {
    const app = client({ name: "orcr" })
      .onNotification("session/update", ({ params }) => this.onUpdate(params))
      .onRequest("session/request_permission", async ({ params, signal }) => {
        this.turn?.delivery.confirm();
        const response = await this.approvals.decide(params, signal);
        this.reportBusy();
        return response as RequestPermissionResponse;
      });
    for (const [method, decide] of Object.entries(this.agent.adapter.requests ?? {})) {
      app.onRequest(method, z.unknown(), async ({ params, signal }) => {
        const decision = decide(params, this.launch.permissions);
        this.turn?.delivery.confirm();
        return (await this.approvals.settle(decision, signal)).response;
      });
    }
    const { subscription } = this.agent.adapter;
    if (!subscription) return app;
    return app.onNotification(subscription.method, z.unknown(), ({ params }) => this.watcher?.onNotification?.(params));
  }

  private async open(): Promise<NativeSession> {
    const { agent, launch, setup } = this;
    const mcpServers = setup.hasMcpServers ? {} : launch.mcpServers;
    const native = await openNativeSession(this.connection, agent.adapter, { ...launch, mcpServers });
    const model = setup.hasModel ? null : launch.model;
    this.model = this.nameOf(await applySettings(this.connection, native, setup, model));
    this.events.push({ type: "session", id: native.id, model: this.model });
    return native;
  }

  private async prompt(message: Message): Promise<void> {
    const { name, adapter } = this.agent;
    const { id: sessionId, version, takesImages } = await this.native;
    if (message.images.length > 0) {
      const sees = takesImages && (await adapter.seesImages?.(this.installation, { version, model: this.model }));
      if (sees === false) this.end(imagesUnsupported(name, this.model));
    }
    if (this.ended) return;
    this.watcher = adapter.watch?.({
      ...{ name, launch: this.launch, folder: this.setup.folder, sessionId, version, message },
      delivered: () => this.turn?.delivery.confirm(),
      used: (tokens) => this.meter.add(tokens, 1),
      stop: (ending) => void this.cancel(ending),
    });
    const launch = { ...this.launch, loadsProject: this.launch.loadsProject || this.setup.readsInstructions === true };
    const note = message.raw ? null : systemPromptNote(launch, adapter.instructions ?? []);
    const response = this.sendPrompt(sessionId, promptBlocks(message, note?.text));
    const sent = { messageId: message.id, memo: note?.memo };
    const delivery = new Delivery((event) => this.events.push(event), sent, adapter.failedPrompt);
    this.turn = { sessionId, response, delivery };
    const ending = await response.then(
      (answer) => this.onResponse(answer, message),
      (thrown: unknown) => this.onError(thrown),
    );
    // orcr retries only a failure that is marked as the provider's own, so drop the mark if the prompt may be lost.
    const isUnsafe = isTransient(ending) && delivery.isInDoubt(this.updates.usedTools);
    this.end(isUnsafe && ending.status === "failed" ? failed(ending.failure) : ending);
  }

  private onResponse({ stopReason, usage, _meta: meta }: PromptResponse, { raw }: Message): Ending {
    this.watcher?.poll?.();
    const { usedTools, pieces, hasAnswered } = this.updates;
    const counts = tokenCountsSchema.safeParse(usage).data;
    const tokens = counts && this.agent.adapter.tokens?.(counts, { usedTools });
    if (tokens) this.meter.addTurn(tokens);
    const found = this.watcher?.corrections({ model: this.model, pieces, meta }) ?? {};
    if (found.model !== undefined) this.setModel(found.model);
    const overrides = stopReason === "end_turn" ? found : {};
    const summary = {
      stopReason: overrides.stopReason ?? stopReason,
      text: found.text ?? pieces.join("\n\n"),
      lastDenied: hasAnswered ? null : this.approvals.lastDenied,
      maySayNothing: usedTools || raw,
    };
    const ending = overrides.ending ?? endingOfTurn(this.agent.name, summary);
    if (isTransient(ending)) this.turn?.delivery.onFailedRequest();
    if (stopReason !== "cancelled") this.turn?.delivery.confirm();
    return ending;
  }

  private onError(thrown: unknown): Ending {
    this.watcher?.poll?.();
    if (!(thrown instanceof RequestError)) return endingOfError(this.agent.name, thrown);
    const error = this.watcher?.explain?.(apiErrorIn(thrown)) ?? apiErrorIn(thrown);
    const ending = endingOfApiError(this.agent.name, error);
    if (isTransient(ending) || this.agent.adapter.failedPrompt === "dropped") this.turn?.delivery.onFailedRequest();
    return ending;
  }

  private nameOf(model: string | null): string | null {
    return model && (this.agent.adapter.modelName?.(model) ?? model);
  }

  private setModel(model: string | null): void {
    if (model !== this.model) this.events.push({ type: "model", model });
    this.model = model;
  }

  /** Sends a prompt. An agent that stops at a denial without a word is told why, and to go on. */
  private async sendPrompt(sessionId: string, prompt: ContentBlock[]): Promise<PromptResponse> {
    const earlier = this.approvals.lastDenied;
    const response = responseSchema.parse(await this.connection.agent.request("session/prompt", { sessionId, prompt }));
    this.updates.flush();
    const stopped = ["end_turn", "cancelled"].includes(response.stopReason) && !this.updates.hasAnswered;
    if (!stopped || this.approvals.lastDenied === earlier || this.cancelledAs || this.ended) return response;
    this.meter.forgetOpenCalls();
    // The last prompt's tokens would understate the turn's, so none are reported.
    return { ...(await this.sendPrompt(sessionId, [{ type: "text", text: denialNote(this.launch) }])), usage: null };
  }

  private onEvent(event: UpdateEvent): void {
    this.meter.see(event);
    if (event.type !== "prompt") this.events.push(event);
  }

  /** For a call made without asking: reports one that the agent refused, and stops the agent after a forbidden edit. */
  private onUnasked(call: ToolCallUpdate): void {
    const { name, adapter } = this.agent;
    if (!this.launch.bounds) return;
    const [use, result] = [toolUseOf(call), resultOf(call)];
    if (adapter.refusal?.test(result)) {
      // Some agents tell nothing of such a call but why it failed.
      const input = call.rawInput ?? { title: call.title ?? result };
      this.events.push({ type: "denied", tool: use.tool, input, outOfBounds: true });
    } else if (call.status === "completed" && isEdit(call) && verdictOn(call, adapter, this.launch) !== "allow") {
      void this.cancel(unconfinedEnding(name, this.launch.permissions, use));
    }
  }

  private onUpdate({ sessionId, update }: SessionNotification): void {
    if (sessionId !== this.turn?.sessionId) return;
    const { adapter } = this.agent;
    const isProgress = PROGRESS_UPDATES.includes(update.sessionUpdate);
    this.watcher?.onUpdate?.(update);
    if (update.sessionUpdate === "tool_call") this.watcher?.poll?.();
    const notice = this.watcher?.noticeIn?.(update);
    // A retry notice shows that the agent has the prompt only if it is one that drops failed prompts.
    // Others may send notices earlier.
    if (isProgress && (!notice || adapter.failedPrompt === "dropped")) this.turn.delivery.onProgress(update);
    if (notice) this.onNotice(notice);
    else if (update.sessionUpdate === "config_option_update")
      this.setModel(this.nameOf(modelsIn(update)?.current ?? this.model));
    else if (isProgress) {
      this.limitWaitMs = 0;
      this.events.push({ type: "alive" });
      if (!adapter.isFromSubagent?.(update)) this.updates.add(update);
      if ("toolCallId" in update) this.reportBusy();
    }
  }

  private poll(): void {
    this.watcher?.poll?.();
    this.reportBusy();
  }

  private get liveCalls(): ToolCallUpdate[] {
    return this.updates.openCalls.filter((call) => !this.approvals.deniedIds.has(call.toolCallId));
  }

  private reportBusy(): void {
    if (!this.turn) return;
    const { isRunning = () => true } = this.agent.adapter;
    const turn = { sessionId: this.turn.sessionId, env: this.launch.env };
    const busy = this.liveCalls.some((call) => isRunning(call, turn));
    if (busy !== this.busy) this.events.push({ type: "busy", busy });
    this.busy = busy;
  }

  private onNotice({ message, restart, limitWaitMs = 0 }: Notice): void {
    if (restart) this.updates.discard();
    if (message === null) return;
    this.events.push({ type: "notice", message });
    this.limitWaitMs += limitWaitMs;
    if (this.limitWaitMs <= MAX_LIMIT_WAIT_MS) return;
    void this.cancel(throttled(`${this.agent.name} keeps meeting a rate limit: ${message}`, Date.now() + limitWaitMs));
  }

  private async cancel(ending: Ending): Promise<void> {
    this.cancelledAs ??= ending;
    if (this.turn && !this.ended && this.agent.adapter.failedPrompt === "dropped" && this.liveCalls.length === 0) {
      // Its model is at work, so asking it to stop would take the turn out of its session.
      this.connection.process.kill();
    } else if (this.turn && !this.ended) {
      this.connection.agent.notify("session/cancel", { sessionId: this.turn.sessionId }).catch(() => {});
      this.approvals.cancel();
      if (await settlesWithin(this.turn.response, CANCEL_MS)) return;
    }
    if (this.cancelledAs.status === "interrupted") this.cancelledAs = SILENT_INTERRUPT;
    this.end(this.cancelledAs);
  }

  private end(ending: Ending): void {
    if (this.ended) return;
    this.ended = true;
    clearInterval(this.timer);
    this.approvals.cancel();
    this.updates.flush();
    this.turn?.delivery.onEnded();
    if (this.message && !this.turn) this.events.push({ type: "undelivered", messageId: this.message.id });
    this.events.push({ type: "ended", ending: this.cancelledAs ?? ending });
    this.events.close();
  }
}
