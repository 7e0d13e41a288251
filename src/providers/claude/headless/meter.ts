import { z } from "zod/v3";
import type { SessionEvent } from "../../../contract/session.js";
import type { ModelUsage } from "../../../contract/usage.js";
import { sumByModel } from "../../shared/prices.js";
import type { Reply } from "../protocol/connection.js";
import { NO_MODEL, plainModel, requestUsage, type Tokens, usageOf } from "../protocol/content.js";
import type { ClaudeRecord, RecordOf } from "../protocol/records.js";

const costReplySchema = z.object({ text: z.string() });

interface Request {
  model: string;
  tokens: Tokens;
  /** What it added to Claude's total. Null if that is no true price, and absent until Claude has said. */
  cost?: number | null;
}

/** What Claude says that the session has cost. It guesses the price of a model that it doesn't know. */
interface Total {
  usd: number;
  isGuess: boolean;
}

/**
 * Counts this launch's usage. Each result has the exact figures since the one before. Until it comes, tokens are
 * read from the stream, and cost from the growth of Claude's rounded total, which covers earlier turns too.
 */
export class Meter {
  private readonly exact: ModelUsage[] = [];
  /** The requests since the last result, by message id. */
  private readonly recent = new Map<string, Request>();
  private streamingId = "";
  private requests = 0;
  private totalAtStart: Promise<Total | null> | undefined;
  /** How much of the total's growth the results have accounted for, and how much those and the requests since. */
  private readonly charged = { exact: 0, all: 0 };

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
      const { id, model } = record.message;
      if (model === NO_MODEL || this.recent.has(id)) return;
      this.count(record.message);
      void this.reportRunning(id);
    } else if (record.type === "stream_event" && record.event.type === "message_start") {
      this.count(record.event.message);
      this.streamingId = record.event.message.id;
    } else if (record.type === "stream_event" && record.event.type === "message_delta") {
      const given = Object.entries(record.event.usage).filter(([, count]) => count);
      Object.assign(this.recent.get(this.streamingId)?.tokens ?? {}, Object.fromEntries(given));
      void this.reportRunning(this.streamingId);
    }
  }

  private count({ id, model, usage }: { id: string; model: string; usage: Tokens }): void {
    this.recent.set(id, { model, tokens: usage });
    this.requests += 1;
  }

  private settle(result: RecordOf<"result">): void {
    const byModel = Object.entries(result.model_usage_since_last_result ?? {});
    if (byModel.length === 0) return;
    for (const [model, used] of byModel) {
      const usage = usageOf({
        input_tokens: used.inputTokens,
        cache_creation_input_tokens: used.cacheCreationInputTokens,
        cache_read_input_tokens: used.cacheReadInputTokens,
        output_tokens: used.outputTokens,
      });
      const cost_usd = used.costBasis === "unknown" ? null : used.costUSD;
      this.exact.push({ ...usage, model: plainModel(model), cost_usd });
      this.charged.exact += used.costUSD;
    }
    this.charged.all = this.charged.exact;
    this.recent.clear();
    this.report();
  }

  private async reportRunning(id: string): Promise<void> {
    this.report();
    const [atStart = null, now] = await Promise.all([this.totalAtStart, this.total()]);
    const request = this.recent.get(id);
    if (!request) return;
    const growth = atStart && now && Math.max(0, now.usd - atStart.usd - this.charged.all);
    this.charged.all += growth ?? 0;
    request.cost = now?.isGuess ? null : growth;
    this.report();
  }

  private report(): void {
    const recent = [...this.recent.values()].map(({ model, tokens, cost }): ModelUsage => {
      const listed = requestUsage(model, tokens);
      // Claude may know a model that the list doesn't, so its cost isn't unknown before Claude has answered.
      return { ...listed, cost_usd: cost ?? listed.cost_usd ?? (cost === undefined ? 0 : null) };
    });
    this.emit({ type: "usage", usage: sumByModel([...this.exact, ...recent]), requests: this.requests });
  }

  /** Parses the cost from text. The structured `get_usage` also reports plan limits, too much for every request. */
  private async total(): Promise<Total | null> {
    const text = costReplySchema.safeParse((await this.askCost())?.response).data?.text ?? "";
    const [, dollars] = /cost: +\$(\d+\.\d+)/.exec(text) ?? [];
    return dollars === undefined ? null : { usd: Number(dollars), isGuess: text.includes("unknown models") };
  }
}
