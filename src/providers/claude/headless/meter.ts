import { z } from "zod/v3";
import type { SessionEvent } from "../../../contract/session.js";
import { sumUsage, type Usage } from "../../../contract/usage.js";
import type { Reply } from "../protocol/connection.js";
import { NO_MODEL, type Tokens, usageOf } from "../protocol/content.js";
import type { ClaudeRecord, RecordOf } from "../protocol/records.js";

const costReplySchema = z.object({ text: z.string() });

/**
 * Counts this launch's usage. Each result has the exact figures since the one before. Until it comes, tokens are
 * read from the stream, and cost from the growth of Claude's rounded total, which covers earlier turns too.
 */
export class Meter {
  private exact: Usage[] = [];
  /** The requests since the last result, by message id. */
  private readonly recent = new Map<string, Tokens>();
  private streaming: Tokens = {};
  private requests = 0;
  private totalAtStart: Promise<number | null> | undefined;
  private runningCost: number | null = null;

  constructor(
    private readonly askCost: () => Promise<Reply | null>,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  /** Call before the first message is sent. */
  start(): void {
    this.totalAtStart = this.total();
  }

  read(record: ClaudeRecord): void {
    if (record.type === "result") this.settle(record);
    else if (record.type === "assistant") {
      // A subagent's replies aren't streamed, nor is one that Claude got on a retry.
      const { id, model, usage } = record.message;
      if (model === NO_MODEL || this.recent.has(id)) return;
      this.count(id, usage);
      void this.reportRunning();
    } else if (record.type === "stream_event" && record.event.type === "message_start") {
      this.streaming = record.event.message.usage;
      this.count(record.event.message.id, this.streaming);
    } else if (record.type === "stream_event" && record.event.type === "message_delta") {
      const given = Object.entries(record.event.usage).filter(([, count]) => count);
      Object.assign(this.streaming, Object.fromEntries(given));
      void this.reportRunning();
    }
  }

  private count(id: string, tokens: Tokens): void {
    this.recent.set(id, tokens);
    this.requests += 1;
  }

  private settle(result: RecordOf<"result">): void {
    const byModel = Object.values(result.model_usage_since_last_result ?? {});
    if (byModel.length === 0) return;
    for (const used of byModel) {
      const usage = usageOf({
        input_tokens: used.inputTokens,
        cache_creation_input_tokens: used.cacheCreationInputTokens,
        cache_read_input_tokens: used.cacheReadInputTokens,
        output_tokens: used.outputTokens,
      });
      this.exact.push({ ...usage, cost_usd: used.costUSD });
    }
    this.recent.clear();
    this.runningCost = null;
    this.report();
  }

  private async reportRunning(): Promise<void> {
    this.report();
    const [atStart = null, now] = await Promise.all([this.totalAtStart, this.total()]);
    if (atStart === null || now === null || this.recent.size === 0) return;
    this.runningCost = Math.max(0, Number((now - atStart).toFixed(4)));
    this.report();
  }

  private report(): void {
    const usage = sumUsage([...this.exact, ...[...this.recent.values()].map(usageOf)]);
    this.emit({
      type: "usage",
      usage: { ...usage, cost_usd: this.runningCost ?? usage.cost_usd },
      requests: this.requests,
    });
  }

  /** Parses the cost from text. The structured `get_usage` also reports plan limits, too much for every request. */
  private async total(): Promise<number | null> {
    const text = costReplySchema.safeParse((await this.askCost())?.response).data?.text;
    const [, dollars] = /cost: +\$(\d+\.\d+)/.exec(text ?? "") ?? [];
    return dollars === undefined ? null : Number(dollars);
  }
}
