import type { SessionEvent } from "../../../contract/session.js";
import { sumUsage, type Usage } from "../../../contract/usage.js";
import { sha256 } from "../../../os/hash.js";
import { NO_MODEL, usageOf } from "../protocol/content.js";
import type { Narrator } from "../turn/narrator.js";
import type { Holds } from "./approvals.js";
import type { Entry, Said } from "./records.js";
import { progressOn } from "./screen.js";

/** Tells what the transcripts and the screen show of a turn. None of it decides how the turn ends. */
export class Teller {
  /** Set once orcr has pressed Esc, which rejects the calls that are open without denying them. */
  escaped = false;
  /** By message id, since each block of a reply repeats the whole reply's usage. */
  private readonly replies = new Map<string, Usage>();
  private readonly ownCalls: Usage[] = [];
  private readonly screens = new Set<string>();

  constructor(
    private readonly narrator: Narrator,
    private readonly holds: Holds,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  get hasReplies(): boolean {
    return this.replies.size > 0;
  }

  read(entry: Entry, { main }: { main: boolean }): void {
    if (entry.type === "assistant") {
      const { id, model, content, usage } = entry.message;
      const ownWords = main && !entry.error;
      if (ownWords) this.narrator.answeredBy(model, entry.requestedModel);
      this.narrator.readContent(content, ownWords);
      if (model === NO_MODEL) return;
      this.replies.set(id, usageOf(usage));
      this.tellUsage();
    } else if (entry.type === "user") {
      this.narrator.readContent(entry.message.content, false);
      this.tellDenials(entry);
    } else if (entry.type === "attachment" && entry.attachment.type === "model_call") {
      this.ownCalls.push(usageOf(entry.attachment.came.usage));
      this.tellUsage();
    } else if (entry.type === "system" && entry.originalModel && entry.fallbackModel) {
      this.narrator.fellBack(entry.originalModel, entry.fallbackModel);
    }
  }

  /** The transcript has a reply only when it is whole. Until then nothing but the screen shows that it is coming. */
  see(screen: string): void {
    const known = this.screens.size;
    if (this.screens.add(sha256(progressOn(screen))).size > known) this.emit({ type: "alive" });
  }

  private tellDenials({ permissionDecision, message }: Extract<Said, { type: "user" }>): void {
    if (permissionDecision?.decision !== "reject" || this.escaped) return;
    const byHook = permissionDecision.reasonCode === "hook:PermissionRequest";
    for (const block of message.content) {
      if (block.type === "tool_result" && !(byHook && this.holds.hasDenied(block.content)))
        this.narrator.denied(block.tool_use_id);
    }
  }

  private tellUsage(): void {
    const usage = sumUsage([...this.replies.values(), ...this.ownCalls]);
    this.emit({ type: "usage", usage, requests: this.replies.size });
  }
}
