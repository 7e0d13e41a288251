import {
  type ClientApp,
  client,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { blockedOn, type ToolUse } from "../../contract/blocked.js";
import type { Answer, Ending, Message, SessionEvent } from "../../contract/session.js";
import { UNKNOWN_USAGE } from "../../contract/usage.js";
import { Channel } from "../../os/channel.js";
import { filterEnvironment } from "../../os/environment.js";
import { settlesWithin } from "../../os/time.js";
import { SILENT_INTERRUPT, stoppedAt } from "../shared/endings.js";
import type { Launch, Session } from "../shared/session.js";
import { guidanceOf } from "../shared/system-prompt.js";
import type { AcpAgent, Auditor, Decision, Notice, Reply, Setup } from "./adapter.js";
import { CANCELLED, decideApproval, ruleOn, withoutHiddenText } from "./approvals.js";
import { AcpConnection } from "./connection.js";
import { endingOfError, endingOfTurn, unconfinedEnding } from "./endings.js";
import { Holds } from "./holds.js";
import { type NativeSession, openNativeSession } from "./native-session.js";
import { denialNote, guardPrompt, guidanceNote } from "./prompt-text.js";
import { applySettings, modelsIn } from "./settings.js";
import { setUpTurn } from "./setup.js";
import { isEdit, resultOf, toolUseOf } from "./tool-calls.js";
import { type Happening, UpdateFolder } from "./updates.js";

/** How long a cancelled turn gets to end by itself, which lets the agent save its session in order. */
const CANCEL_MS = 2000;
/** How long an agent may wait out a rate limit before the caller is told of it. */
const LIMIT_PATIENCE_MS = 10_000;
/** How long a read that names no file waits for one, before it is ruled on as it is. */
const LOCATION_MS = 5000;
/** How often the adapter is asked again whether an open call is at work. */
const LOOK_MS = 1000;
/** The protocol acknowledges no prompt. These updates show that the agent is at work on one; the others may come unasked. */
const EVIDENCE = ["agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "plan"];

const responseSchema = z
  .object({ stopReason: z.string(), usage: z.unknown(), _meta: z.unknown() })
  .catch({ stopReason: "none" });
type PromptResponse = z.infer<typeof responseSchema>;

export async function openSession(agent: AcpAgent, launch: Launch): Promise<Session> {
  return new AcpSession(agent, launch, await setUpTurn(agent.adapter, launch));
}

/** One turn of an agent that speaks the Agent Client Protocol. */
class AcpSession implements Session {
  readonly events = new Channel<SessionEvent>();
  private readonly holds = new Holds((event) => this.events.push(event));
  private readonly folder: UpdateFolder;
  private readonly connection: AcpConnection;
  private readonly native: Promise<NativeSession>;
  private readonly auditor: Auditor | undefined;
  /** Not every agent ends a call that it was refused. */
  private readonly deniedIds = new Set<string>();
  private readonly timer = setInterval(() => this.reportWork(), LOOK_MS).unref();
  private busy: boolean | null = null;
  private model: string | null = null;
  private message: Message | null = null;
  /** Null until the prompt is sent. Whatever the agent says before then is history. */
  private turn: { sessionId: string; response: Promise<unknown>; delivered: boolean; memo?: string } | null = null;
  private lastDenied: ToolUse | null = null;
  /** The protocol doesn't show requests as they are made, so tool calls that overlap count as one. */
  private rounds = 0;
  private openCalls = 0;
  private limitWaitMs = 0;
  /** Set when orcr cancels the turn. Agents answer a cancel in many ways, an error and `end_turn` among them. */
  private cancelledAs: Ending | null = null;
  private ended = false;

  constructor(
    private readonly agent: AcpAgent,
    private readonly launch: Launch,
    private readonly setup: Setup & { clear(): void },
  ) {
    this.folder = new UpdateFolder(
      launch.cwd,
      (happening) => this.onHappening(happening),
      (call) => this.onUnasked(call),
    );
    const { args = [], env, unset = [], notices = [] } = setup;
    for (const message of notices) this.events.push({ type: "notice", message });
    const installation = {
      ...launch,
      env: filterEnvironment({ ...launch.env, ...env }, (name) => !unset.includes(name)),
    };
    this.connection = new AcpConnection(agent.name, installation, [...(agent.adapter.args ?? []), ...args], this.app());
    this.auditor = agent.adapter.audit?.(launch);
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
    this.holds.answer(answer);
  }

  interrupt(): void {
    void this.cancel({ status: "interrupted" });
  }

  async close(): Promise<void> {
    const busy = !this.ended;
    if (busy) await this.cancel({ status: "interrupted" });
    await this.connection.stop({ busy });
    this.setup.clear();
  }

  private app(): ClientApp {
    const { adapter } = this.agent;
    const app = client({ name: "orcr" })
      .onNotification("session/update", ({ params }) => this.onUpdate(params))
      .onRequest("session/request_permission", ({ params, signal }) => this.onAsked(params, signal));
    for (const [method, decide] of Object.entries(adapter.requests ?? {})) {
      app.onRequest(
        method,
        z.unknown(),
        async ({ params, signal }) => (await this.reply(decide(params, this.launch.permissions), signal)).response,
      );
    }
    return app;
  }

  private async open(): Promise<NativeSession> {
    const native = await openNativeSession(this.connection, this.agent.adapter, this.launch);
    this.model = await applySettings(this.connection, native, { mode: this.setup.mode, model: this.launch.model });
    this.events.push({ type: "session", id: native.id, model: this.model });
    return native;
  }

  private async prompt(message: Message): Promise<void> {
    const { id: sessionId, version } = await this.native;
    if (this.ended) return;
    const note = message.raw ? null : guidanceNote(this.guidance(), this.launch.memo);
    const response = this.converse(sessionId, [...(note ? [note.text] : []), guardPrompt(message)]);
    this.turn = { sessionId, response, delivered: false, memo: note?.memo };
    const { stopReason, usage, _meta: meta } = await response;

    if (stopReason !== "cancelled") this.confirmDelivery();
    const { usedTools, pieces, hasAnswered } = this.folder;
    const tokens = this.agent.adapter.tokens?.(usage, { usedTools });
    // Agents put zeros where the API gave no count.
    if (tokens?.input_tokens)
      this.events.push({ type: "usage", usage: { ...UNKNOWN_USAGE, ...tokens }, requests: this.rounds + 1 });
    const found = this.auditor?.findings({ sessionId, version, model: this.model, pieces, meta }) ?? {};
    if (found.model !== undefined) this.setModel(found.model);
    const doubts = stopReason === "end_turn" ? found : {};
    const summary = {
      stopReason: doubts.stopReason ?? stopReason,
      text: found.text ?? pieces.join("\n\n"),
      lastDenied: hasAnswered ? null : this.lastDenied,
      maySayNothing: usedTools || message.raw,
    };
    this.end(doubts.ending ?? endingOfTurn(this.agent.name, summary));
  }

  private setModel(model: string | null): void {
    if (model !== this.model) this.events.push({ type: "model", model });
    this.model = model;
  }

  private guidance(): string {
    const loadsProject = this.launch.loadsProject || this.setup.readsInstructions === true;
    return guidanceOf({ ...this.launch, loadsProject }, this.agent.adapter.instructions ?? []);
  }

  /** Sends a prompt. An agent that stops at a denial without a word is told why, and to go on. */
  private async converse(sessionId: string, texts: string[]): Promise<PromptResponse> {
    const earlier = this.lastDenied;
    const prompt = texts.map((text) => ({ type: "text" as const, text }));
    const response = responseSchema.parse(await this.connection.agent.request("session/prompt", { sessionId, prompt }));
    this.folder.flush();
    const stopped = ["end_turn", "cancelled"].includes(response.stopReason) && !this.folder.hasAnswered;
    if (!stopped || this.lastDenied === earlier || this.cancelledAs || this.ended) return response;
    this.openCalls = 0;
    // The tokens of the last prompt alone would be a part of the truth.
    return { ...(await this.converse(sessionId, [denialNote(this.launch)])), usage: null };
  }

  private async onAsked(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    // opencode 1 names the file of a read in an update, which its request can overtake.
    if (toolCall.kind === "read" && toolCall.locations?.length === 0) {
      await settlesWithin(this.folder.located(toolCall.toolCallId), LOCATION_MS);
    }
    const call = this.folder.track(withoutHiddenText(toolCall, this.launch), { asked: true });
    const { response, denied } = await this.reply(
      decideApproval(call, options, this.agent.adapter, this.launch),
      withdrawn,
    );
    if (denied) this.deniedIds.add(call.toolCallId);
    else if (response !== CANCELLED) this.setup.onAllowed?.(call);
    this.reportWork();
    return response as RequestPermissionResponse;
  }

  private onHappening(happening: Happening): void {
    if (happening.type === "tool_result") this.openCalls -= 1;
    if (happening.type === "tool_call" && ++this.openCalls === 1)
      this.events.push({ type: "request", number: ++this.rounds });
    if (happening.type !== "prompt") this.events.push(happening);
  }

  /** Lists what the agent refused by itself, and stops an agent on which the mode has turned out not to hold. */
  private onUnasked(call: ToolCallUpdate): void {
    const { name, adapter } = this.agent;
    if (!this.launch.bounds) return;
    const [use, result] = [toolUseOf(call), resultOf(call)];
    if (adapter.refusal?.test(result)) {
      // Some agents tell nothing of such a call but why it failed.
      const input = call.rawInput ?? { title: call.title ?? result };
      this.events.push({ type: "denied", tool: use.tool, input, outOfBounds: true });
    } else if (call.status === "completed" && isEdit(call) && ruleOn(call, adapter, this.launch) !== "allow") {
      void this.cancel(unconfinedEnding(name, this.launch.permissions, use));
    }
  }

  private onUpdate({ sessionId, update }: SessionNotification): void {
    if (sessionId !== this.turn?.sessionId) return;
    const { adapter } = this.agent;
    const isEvidence = EVIDENCE.includes(update.sessionUpdate);
    if (isEvidence) this.confirmDelivery();
    this.auditor?.see?.(update);
    const notice = adapter.noticeIn?.(update);
    if (notice) this.onNotice(notice);
    else if (update.sessionUpdate === "config_option_update") this.setModel(modelsIn(update)?.current ?? this.model);
    else if (isEvidence) {
      this.limitWaitMs = 0;
      this.events.push({ type: "alive" });
      if (!adapter.isSubagents?.(update)) this.folder.add(update);
      if ("toolCallId" in update) this.reportWork();
    }
  }

  private reportWork(): void {
    if (!this.turn) return;
    const { isAtWork = () => true } = this.agent.adapter;
    const turn = { sessionId: this.turn.sessionId, env: this.launch.env };
    const busy = this.folder.openCalls.some((call) => !this.deniedIds.has(call.toolCallId) && isAtWork(call, turn));
    if (busy !== this.busy) this.events.push({ type: "busy", busy });
    this.busy = busy;
  }

  private onNotice({ message, restart, limitWaitMs = 0 }: Notice): void {
    if (restart) this.folder.discard();
    this.events.push({ type: "notice", message });
    this.limitWaitMs += limitWaitMs;
    if (this.limitWaitMs <= LIMIT_PATIENCE_MS) return;
    const blocked = blockedOn("limit", `${this.agent.name} keeps meeting a rate limit: ${message}`);
    void this.cancel(stoppedAt(blocked));
  }

  private async reply(decision: Decision, withdrawn: AbortSignal): Promise<Reply> {
    this.confirmDelivery();
    this.folder.flush();
    const reply = await this.holds.settle(decision, withdrawn);
    if (reply.denied) {
      this.lastDenied = reply.denied;
      this.events.push({ type: "denied", ...reply.denied });
    }
    return reply;
  }

  private confirmDelivery(): void {
    if (!this.turn || this.turn.delivered || !this.message) return;
    this.turn.delivered = true;
    this.events.push({ type: "delivered", messageId: this.message.id });
    if (this.turn.memo) this.events.push({ type: "memo", memo: this.turn.memo });
  }

  private async cancel(ending: Ending): Promise<void> {
    this.cancelledAs ??= ending;
    if (this.turn && !this.ended) {
      this.connection.agent.notify("session/cancel", { sessionId: this.turn.sessionId }).catch(() => {});
      this.holds.cancel();
      if (await settlesWithin(this.turn.response, CANCEL_MS)) return;
    }
    if (this.cancelledAs.status === "interrupted") this.cancelledAs = SILENT_INTERRUPT;
    this.end(this.cancelledAs);
  }

  private end(ending: Ending): void {
    if (this.ended) return;
    this.ended = true;
    clearInterval(this.timer);
    this.holds.cancel();
    this.folder.flush();
    if (this.message && !this.turn) this.events.push({ type: "undelivered", messageId: this.message.id });
    this.events.push({ type: "ended", ending: this.cancelledAs ?? ending });
    this.events.close();
  }
}
