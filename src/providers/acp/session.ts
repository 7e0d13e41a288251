import {
  type ClientApp,
  client,
  type RequestPermissionResponse,
  type SessionNotification,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { blockedOn, type ToolUse } from "../../contract/blocked.js";
import { UNKNOWN_USAGE } from "../../contract/usage.js";
import { Channel } from "../../os/channel.js";
import { settlesWithin } from "../../os/time.js";
import { SILENT_INTERRUPT, stoppedAt } from "../endings.js";
import type { Answer, Ending, Launch, Message, Session, SessionEvent } from "../session.js";
import type { AcpAgent, Decision, Notice } from "./adapter.js";
import { decideApproval } from "./approvals.js";
import { AcpConnection } from "./connection.js";
import { endingOfError, endingOfTurn } from "./endings.js";
import { Holds } from "./holds.js";
import { openNativeSession } from "./native-session.js";
import { guardPrompt } from "./prompt-text.js";
import { applySettings, checkMcpServers } from "./settings.js";
import { UpdateFolder } from "./updates.js";

/** How long a cancelled turn gets to end by itself, which lets the agent save its session in order. */
const CANCEL_MS = 2000;
/** How long an agent may wait out a rate limit before the caller is told of it. */
const LIMIT_PATIENCE_MS = 10_000;
/** The protocol acknowledges no prompt. These updates show that the agent took one; the others may come unasked. */
const EVIDENCE = ["agent_message_chunk", "agent_thought_chunk", "tool_call", "plan"];

const responseSchema = z.object({ stopReason: z.string(), usage: z.unknown() }).catch({ stopReason: "none" });

/** One turn of an agent that speaks the Agent Client Protocol. */
export class AcpSession implements Session {
  readonly events = new Channel<SessionEvent>();
  private readonly holds = new Holds((event) => this.events.push(event));
  private readonly folder: UpdateFolder;
  private readonly connection: AcpConnection;
  private readonly sessionId: Promise<string>;
  private message: Message | null = null;
  /** Null until the prompt is sent. Whatever the agent says before then is history. */
  private turn: { sessionId: string; response: Promise<unknown>; delivered: boolean } | null = null;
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
  ) {
    this.folder = new UpdateFolder(launch.cwd, (happening) => {
      if (happening.type === "tool_result") this.openCalls -= 1;
      if (happening.type === "tool_call" && ++this.openCalls === 1)
        this.events.push({ type: "request", number: ++this.rounds });
      if (happening.type !== "prompt") this.events.push(happening);
    });
    const { args = [], env = {} } = agent.adapter.launch?.(launch) ?? {};
    const installation = { ...launch, env: { ...launch.env, ...env } };
    this.connection = new AcpConnection(agent.name, installation, [...(agent.adapter.args ?? []), ...args], this.app());
    this.sessionId = this.open();
    this.sessionId.catch((thrown: unknown) => this.end(endingOfError(agent.name, thrown)));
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
  }

  private app(): ClientApp {
    const { adapter } = this.agent;
    const app = client({ name: "orcr" })
      .onNotification("session/update", ({ params }) => this.onUpdate(params))
      .onRequest("session/request_permission", ({ params, signal }) => {
        const call = this.folder.track(params.toolCall, { asked: true });
        const decision = decideApproval(call, params.options, adapter, this.launch);
        return this.reply(decision, signal) as Promise<RequestPermissionResponse>;
      });
    for (const [method, decide] of Object.entries(adapter.requests ?? {})) {
      app.onRequest(method, z.unknown(), ({ params, signal }) =>
        this.reply(decide(params, this.launch.permissions), signal),
      );
    }
    return app;
  }

  private async open(): Promise<string> {
    const native = await openNativeSession(this.connection, this.launch);
    const model = await applySettings(this.connection, native, this.agent.adapter, this.launch);
    const notice = await checkMcpServers(this.connection, native, this.agent.adapter, this.launch);
    if (notice) this.events.push(notice);
    this.events.push({ type: "session", id: native.id, model });
    return native.id;
  }

  private async prompt(message: Message): Promise<void> {
    const sessionId = await this.sessionId;
    if (this.ended) return;
    const prompt = [{ type: "text" as const, text: guardPrompt(message) }];
    const response = this.connection.agent.request("session/prompt", { sessionId, prompt });
    this.turn = { sessionId, response, delivered: false };
    const { stopReason, usage } = responseSchema.parse(await response);

    if (stopReason !== "cancelled") this.confirmDelivery();
    this.folder.flush();
    const { usedTools, answer: text } = this.folder;
    const tokens = this.agent.adapter.tokens?.(usage, { usedTools });
    // Agents put zeros where the API gave no count.
    if (tokens?.input_tokens)
      this.events.push({ type: "usage", usage: { ...UNKNOWN_USAGE, ...tokens }, requests: this.rounds + 1 });
    const maySayNothing = usedTools || message.raw;
    this.end(endingOfTurn(this.agent.name, { stopReason, text, lastDenied: this.lastDenied, maySayNothing }));
  }

  private onUpdate({ sessionId, update }: SessionNotification): void {
    if (sessionId !== this.turn?.sessionId) return;
    if (EVIDENCE.includes(update.sessionUpdate)) this.confirmDelivery();
    const notice = this.agent.adapter.noticeIn?.(update);
    if (notice) this.onNotice(notice);
    else {
      this.limitWaitMs = 0;
      this.folder.add(update);
    }
  }

  private onNotice({ message, restart, limitWaitMs = 0 }: Notice): void {
    if (restart) this.folder.discard();
    this.events.push({ type: "notice", message });
    this.limitWaitMs += limitWaitMs;
    if (this.limitWaitMs <= LIMIT_PATIENCE_MS) return;
    const blocked = blockedOn("limit", `${this.agent.name} keeps meeting a rate limit: ${message}`);
    void this.cancel(stoppedAt(blocked));
  }

  private async reply(decision: Decision, withdrawn: AbortSignal): Promise<unknown> {
    this.confirmDelivery();
    this.folder.flush();
    const { response, denied } = await this.holds.settle(decision, withdrawn);
    if (denied) {
      this.lastDenied = denied;
      this.events.push({ type: "denied", ...denied });
    }
    return response;
  }

  private confirmDelivery(): void {
    if (!this.turn || this.turn.delivered || !this.message) return;
    this.turn.delivered = true;
    this.events.push({ type: "delivered", messageId: this.message.id });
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
    this.holds.cancel();
    this.folder.flush();
    if (this.message && !this.turn) this.events.push({ type: "undelivered", messageId: this.message.id });
    this.events.push({ type: "ended", ending: this.cancelledAs ?? ending });
    this.events.close();
  }
}
