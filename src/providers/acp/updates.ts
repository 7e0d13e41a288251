import { resolve } from "node:path";
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { SessionEvent } from "../../contract/session.js";
import { isEdit, namedPaths, resultOf, toolUseOf } from "./tool-calls.js";

export type UpdateEvent =
  | Extract<SessionEvent, { type: "activity" | "delta" | "message" | "tool_call" | "tool_result" | "file_changed" }>
  | { type: "prompt"; text: string };

interface TrackedCall {
  call: ToolCallUpdate;
  state: "forming" | "announced" | "over";
  /** Every file that the call has named, since a later update replaces the list. */
  paths: Set<string>;
  asked: boolean;
}

/** Assembles the protocol's chunks and partial updates into whole messages and tool calls, live or replayed. */
export class UpdateAssembler {
  /** The agent's last messages that had text, with no tool call between them. */
  pieces: string[] = [];
  /** Whether they came after its last tool call. */
  hasAnswered = false;
  private open: { type: "message" | "prompt"; id: string | null; text: string } | null = null;
  private activity: "thinking" | "writing" | null = null;
  private readonly calls = new Map<string, TrackedCall>();
  private readonly awaited = new Map<string, () => void>();

  constructor(
    private readonly cwd: string,
    private readonly emit: (event: UpdateEvent) => void,
    /** Called for each call that ends without a request for approval. */
    private readonly onUnasked?: (call: ToolCallUpdate) => void,
  ) {}

  get usedTools(): boolean {
    return this.calls.size > 0;
  }

  get openCalls(): ToolCallUpdate[] {
    return [...this.calls.values()].filter(({ state }) => state !== "over").map(({ call }) => call);
  }

  add(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "user_message_chunk":
        this.append("prompt", update);
        break;
      case "agent_message_chunk":
        this.setActivity("writing");
        this.append("message", update);
        break;
      case "agent_thought_chunk":
        this.setActivity("thinking");
        break;
      case "tool_call":
      case "tool_call_update":
        this.track(update);
    }
  }

  /** Merges an update into its call, and gives the call whole. `asked` says that the call awaits approval. */
  track(update: ToolCallUpdate, { asked = false } = {}): ToolCallUpdate {
    const id = update.toolCallId;
    let tracked = this.calls.get(id);
    if (!tracked || (tracked.state === "over" && "sessionUpdate" in update && update.sessionUpdate === "tool_call")) {
      this.flush();
      this.hasAnswered = false;
      this.activity = null;
      tracked = { call: { toolCallId: id }, state: "forming", paths: new Set(), asked: false };
      this.calls.set(id, tracked);
    }
    const { call, paths } = tracked;
    tracked.asked ||= asked;
    const known = Object.entries(update).filter(([key, value]) => value != null && !isBlank(call, key, value));
    Object.assign(call, Object.fromEntries(known));
    for (const path of namedPaths(call)) paths.add(resolve(this.cwd, path));
    if (paths.size > 0) this.awaited.get(id)?.();

    // A pending call's input may still be streaming.
    if (tracked.state === "forming" && (asked || (call.status ?? "pending") !== "pending")) {
      tracked.state = "announced";
      const { tool, input } = toolUseOf(call);
      this.emit({ type: "tool_call", id, name: tool, input });
    }
    if (tracked.state === "announced" && (call.status === "completed" || call.status === "failed")) {
      tracked.state = "over";
      this.emit({ type: "tool_result", id, isError: call.status === "failed", output: resultOf(call) });
      if (call.status === "completed" && isEdit(call)) {
        for (const path of paths) this.emit({ type: "file_changed", path });
      }
      if (!tracked.asked) this.onUnasked?.(call);
    }
    return call;
  }

  /** Resolves once the call has named a file. */
  located(id: string): Promise<void> {
    const tracked = this.calls.get(id);
    if (tracked && tracked.state !== "over" && tracked.paths.size > 0) return Promise.resolve();
    return new Promise((done) => this.awaited.set(id, done));
  }

  /** Ends the message that is being written. */
  flush(): void {
    if (this.open?.text) {
      const { type, text } = this.open;
      if (type === "message" && text.trim() !== "") {
        this.pieces = this.hasAnswered ? [...this.pieces, text] : [text];
        this.hasAnswered = true;
      }
      this.emit({ type, text });
    }
    this.open = null;
  }

  /** Drops the message that is being written, as the agent is starting it again. */
  discard(): void {
    this.open = null;
  }

  private append(type: "message" | "prompt", { content, messageId = null }: ContentChunk): void {
    if (content.type !== "text") return;
    if (this.open?.type !== type || this.open.id !== messageId) this.flush();
    this.open ??= { type, id: messageId, text: "" };
    if (type === "message") this.emit({ type: "delta", text: content.text, first: this.open.text === "" });
    this.open.text += content.text;
  }

  private setActivity(activity: "thinking" | "writing"): void {
    if (activity !== this.activity) this.emit({ type: "activity", activity });
    this.activity = activity;
  }
}

/** Whether an update's field is a filler value, which must not overwrite what an earlier update said. */
function isBlank(call: ToolCallUpdate, key: string, value: unknown): boolean {
  if (key === "kind") return value === "other";
  return (key === "locations" || key === "rawInput") && key in call && Object.keys(value as object).length === 0;
}
