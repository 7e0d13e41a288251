import type { ToolUse } from "../../../contract/blocked.js";
import type { SessionEvent } from "../../../contract/session.js";
import { sumUsage, UNKNOWN_USAGE, type Usage } from "../../../contract/usage.js";
import type { Launch } from "../../shared/session.js";
import type { TurnItem, TurnRecord } from "../protocol/records.js";
import type { RolloutEntry } from "../protocol/rollout.js";
import { Denials } from "../turn/denials.js";
import { MCP_UNAPPROVED } from "../turn/items.js";

/** A command that was declined has no item. */
const DECLINED = /^(?:Script failed\n.*Script error:\n)?exec_command failed: CreateProcess \{ message: "Rejected\(/s;

/** Turns a rollout's records into the events that say what the agent does and uses. */
export class Narrator {
  private readonly calls = new Map<string, { use: ToolUse; failed: boolean }>();
  private readonly denials: Denials;
  private usage: Usage = UNKNOWN_USAGE;
  private requests = 0;

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
    private readonly onDeclined: (use: ToolUse) => void,
  ) {
    this.denials = new Denials(launch);
  }

  /** The agent's own calls, as the model made them. A rollout has nothing else until a call is over. */
  tell(entry: RolloutEntry): void {
    const denial = this.denials.read(entry);
    if (entry.type === "call") {
      this.calls.set(entry.id, { use: { tool: entry.name, input: entry.input }, failed: false });
      this.emit({ type: "tool_call", id: entry.id, name: entry.name, input: entry.input });
    }
    if (entry.type !== "output") return;
    const call = this.calls.get(entry.id);
    if (call === undefined) return;
    this.calls.delete(entry.id);
    const isError = denial !== null || call.failed || /^(\w+ failed|Script failed)\b/.test(entry.text);
    this.emit({ type: "tool_result", id: entry.id, isError, output: entry.text });
    if (denial) this.emit(denial);
    else if (DECLINED.test(entry.text)) this.onDeclined(call.use);
  }

  /** Of a subagent's calls, only those that were refused are shown. */
  tellOfSubagent(entry: RolloutEntry): void {
    const denial = this.denials.read(entry);
    if (denial) this.emit(denial);
  }

  /** Tokens and edits, of which a subagent's count as well. */
  count(record: TurnRecord): void {
    if (record.type === "item_completed") this.countItem(record.item);
    if (record.type !== "token_usage_record") return;
    this.usage = sumUsage([this.usage, { ...record.usage, cost_usd: null }]);
    this.emit({ type: "usage", usage: this.usage, requests: ++this.requests });
  }

  private countItem(item: TurnItem): void {
    if (!("status" in item)) return;
    const call = this.calls.get(item.id);
    if (call) call.failed = item.status !== "completed";
    if (item.type === "McpToolCall" && MCP_UNAPPROVED.test(item.error?.message ?? "")) {
      const outOfBounds = this.launch.permissions === "workspace";
      this.emit({ type: "denied", outOfBounds, tool: `mcp__${item.server}__${item.tool}`, input: item.arguments });
    }
    if (item.type !== "FileChange") return;
    if (item.status === "declined") this.onDeclined({ tool: "apply_patch", input: { changes: item.changes } });
    if (item.status !== "completed") return;
    for (const [from, { move_path: to }] of Object.entries(item.changes)) {
      for (const path of to ? [from, to] : [from]) this.emit({ type: "file_changed", path });
    }
  }
}
