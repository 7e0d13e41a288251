import type { SessionEvent } from "../../../contract/session.js";
import { parseJson } from "../../../os/json/json.js";
import { Tail } from "../../../os/streams/tail.js";
import type { Launch } from "../../shared/session.js";
import type { Item, Notification } from "../protocol/notifications.js";
import { readRolloutEntry, readTurnRecord, sessionsDirOf } from "../protocol/rollout.js";
import { OpenCalls } from "../turn/open-calls.js";
import { Subagents } from "../turn/subagents.js";
import { isRefused, pathsOf, toolCallOf } from "./items.js";

/**
 * Emits the events that say what a headless agent does. None of them decides how the turn ends. Most come from the
 * app server's notifications. Only the rollouts show which calls are open, and which the sandbox refused.
 */
export class Narrator {
  readonly calls: OpenCalls;
  private rollout: Tail | null = null;
  /** The id of the message that the last delta was of. */
  private writing: string | null = null;
  private readonly turnIds = new Set<string>();
  private readonly subagents = new Subagents(this.turnIds, { onEntry: (entry, id) => this.calls.read(entry, id) });

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.calls = new OpenCalls(launch, emit);
  }

  /** `own` is false for a notification from a subagent's thread. */
  read(notification: Notification, own: boolean): void {
    const { method } = notification;
    if (method === "item/started" && own) this.onItemStarted(notification.item);
    else if (method === "item/completed") this.onItemCompleted(notification.item, own);
    else if (method === "item/agentMessage/delta" && own) this.onDelta(notification.itemId, notification.delta);
    else if (method === "hook/started") this.calls.begin(notification.run.id, own ? null : notification.threadId);
    else if (method === "hook/completed") this.calls.finish(notification.run.id);
    else if (method === "model/rerouted" && own) this.emit({ type: "model", model: notification.toModel });
    else if (method === "warning") this.emit({ type: "notice", message: notification.message });
  }

  /** Starts to follow the thread's rollout, from its present end. */
  follow(path: string): void {
    this.rollout = new Tail(path);
    this.rollout.offset = this.rollout.size();
  }

  /** Reads what has been added to the rollouts since the last call. */
  readRollouts(): void {
    if (!this.rollout) return;
    for (const line of this.rollout.lines()) {
      const json = parseJson(line.toString());
      const [entry, record] = [readRolloutEntry(json), readTurnRecord(json)];
      if (entry) this.calls.read(entry, null);
      if (record?.type === "task_started") this.turnIds.add(record.turn_id);
      if (record) this.subagents.notice(record);
    }
    this.subagents.catchUp(sessionsDirOf(this.rollout.path));
  }

  private onItemStarted(item: Item): void {
    const call = toolCallOf(item);
    if (call) this.emit({ type: "tool_call", id: call.id, name: call.tool, input: call.input });
    else if (item.type === "reasoning") this.emit({ type: "activity", activity: "thinking" });
    else if (item.type === "agentMessage") {
      // A message that is retried may keep its id.
      this.writing = null;
      this.emit({ type: "activity", activity: "writing" });
    }
  }

  private onDelta(itemId: string, text: string): void {
    this.emit({ type: "delta", text, first: itemId !== this.writing });
    this.writing = itemId;
  }

  /** Of a subagent's items, only refused calls and changed files are reported. */
  private onItemCompleted(item: Item, own: boolean): void {
    if (own && item.type === "agentMessage") this.emit({ type: "message", text: item.text });
    const call = toolCallOf(item);
    if (!call) return;
    const isError = "status" in item && item.status !== "completed";
    if (own) this.emit({ type: "tool_result", id: call.id, isError, output: call.output });
    if (isRefused(item)) {
      const outOfBounds = this.launch.permissions === "workspace";
      this.emit({ type: "denied", outOfBounds, tool: call.tool, input: call.input });
    } else if (item.type === "fileChange" && !isError) {
      for (const path of pathsOf(item)) this.emit({ type: "file_changed", path });
    }
  }
}
