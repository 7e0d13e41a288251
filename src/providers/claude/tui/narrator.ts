import type { SessionEvent } from "../../../contract/session.js";
import type { ModelUsage } from "../../../contract/usage.js";
import { sha256 } from "../../../os/hash.js";
import { sumByModel } from "../../shared/prices.js";
import type { Launch } from "../../shared/session.js";
import { NO_MODEL, requestUsage } from "../protocol/content.js";
import { Narrator } from "../turn/narrator.js";
import type { HookApprovals } from "./approvals.js";
import type { Entry } from "./records.js";
import { progressOn } from "./screen.js";

/** Reports what the TUI's transcripts and screen show of a turn. */
export class TuiNarrator extends Narrator {
  /** Set once orcr has pressed Esc, which rejects the calls that are open without denying them. */
  escaped = false;
  /** By message id, since each block of a reply repeats the whole reply's usage. */
  private readonly replies = new Map<string, ModelUsage>();
  private readonly ownCalls: ModelUsage[] = [];
  /** The model of the latest call of each kind, which its reply doesn't name. */
  private readonly ownModels = new Map<string | undefined, string>();
  private readonly screens = new Set<string>();

  constructor(
    launch: Launch,
    emit: (event: SessionEvent) => void,
    private readonly approvals: HookApprovals,
  ) {
    super(launch, emit);
  }

  get hasReplies(): boolean {
    return this.replies.size > 0;
  }

  readEntry(entry: Entry, { main }: { main: boolean }): void {
    if (entry.type === "assistant") {
      const { id, model, content, usage } = entry.message;
      const isMainAgent = main && !entry.error;
      if (isMainAgent) this.answeredBy(model, entry.requestedModel);
      this.readContent(content, isMainAgent);
      if (entry.quotaLimits) this.reportQuota(entry.quotaLimits);
      if (model === NO_MODEL) return;
      this.replies.set(id, requestUsage(model, usage));
      this.reportUsage();
    } else if (entry.type === "user") {
      this.readContent(entry.message.content, false);
      this.reportDenials(entry);
    } else if (entry.type === "attachment" && entry.attachment.type === "model_call") {
      const { source, sent, came } = entry.attachment;
      if (sent) this.ownModels.set(source, sent.model);
      if (!came) return;
      this.ownCalls.push(requestUsage(this.ownModels.get(source) ?? null, came.usage));
      this.reportUsage();
    } else if (entry.type === "system" && entry.originalModel && entry.fallbackModel) {
      this.fellBack(entry.originalModel, entry.fallbackModel);
    }
  }

  /** Emits `alive` for a new screen, since the transcript gets a reply only when it is whole. */
  readScreen(screen: string): void {
    const known = this.screens.size;
    if (this.screens.add(sha256(progressOn(screen))).size > known) this.emit({ type: "alive" });
  }

  private reportDenials({ permissionDecision, message }: Extract<Entry, { type: "user" }>): void {
    if (permissionDecision?.decision !== "reject" || this.escaped) return;
    const byHook = permissionDecision.reasonCode === "hook:PermissionRequest";
    for (const block of message.content) {
      if (block.type === "tool_result" && !(byHook && this.approvals.hasDenied(block.content)))
        this.denied(block.tool_use_id);
    }
  }

  private reportUsage(): void {
    const usage = sumByModel([...this.replies.values(), ...this.ownCalls]);
    this.emit({ type: "usage", usage, requests: this.replies.size });
  }
}
