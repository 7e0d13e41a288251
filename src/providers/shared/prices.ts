import { ANTHROPIC_MODELS } from "@earendil-works/pi-ai/providers/anthropic.models";
import { OPENAI_MODELS } from "@earendil-works/pi-ai/providers/openai.models";
import { type ModelUsage, sumUsage } from "../../contract/usage.js";

// The vendors' list prices, from pi-ai's catalogue. The build puts each list in a file that is read when first used.

type Vendor = "anthropic" | "openai";

/** US dollars a million tokens. */
type Rates = Record<"input" | "cacheRead" | "cacheWrite" | "output", number>;
type ModelCost = Rates & { tiers?: (Rates & { inputTokensAbove: number })[] };

/** The tokens of one model request. `input` includes those that were read from the cache or written to it. */
export interface RequestTokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** Those of `cacheWrite` that Anthropic keeps for an hour, at twice the price of input. */
  longCacheWrite?: number;
  output: number;
}

/** Only the exact name counts, since a model's nearest namesake may cost ten times as much. */
export function listPrice(vendor: Vendor, model: string | null): ModelCost | null {
  const models: Record<string, { cost: ModelCost }> = vendor === "openai" ? OPENAI_MODELS : ANTHROPIC_MODELS;
  const cost = model !== null && Object.hasOwn(models, model) ? models[model]?.cost : undefined;
  // The catalogue has 0 for a price that it doesn't know.
  return cost?.input && cost.output ? cost : null;
}

/** One request's usage, at its list price. A long request pays its tier's price for all of its tokens. */
export function atListPrice(vendor: Vendor, model: string | null, tokens: RequestTokens): ModelUsage {
  const price = listPrice(vendor, model);
  const { input, cacheRead, output } = tokens;
  const cost_usd = price && costOf(tokens, price);
  return { model, input_tokens: input, cached_input_tokens: cacheRead, output_tokens: output, cost_usd };
}

function costOf({ input, cacheRead, cacheWrite, longCacheWrite = 0, output }: RequestTokens, price: ModelCost): number {
  const tiers = (price.tiers ?? []).toSorted((a, b) => b.inputTokensAbove - a.inputTokensAbove);
  const rate = tiers.find(({ inputTokensAbove }) => input > inputTokensAbove) ?? price;
  const microdollars =
    (input - cacheRead - cacheWrite) * rate.input +
    cacheRead * (rate.cacheRead || rate.input) +
    (cacheWrite - longCacheWrite) * (rate.cacheWrite || rate.input) +
    longCacheWrite * 2 * rate.input +
    output * rate.output;
  return microdollars / 1e6;
}

/** Adds up the parts of each model. Its cost is null unless each of them has one. */
export function sumByModel(parts: ModelUsage[]): ModelUsage[] {
  return [...new Set(parts.map(({ model }) => model))].map((model) => {
    const own = parts.filter((part) => part.model === model);
    const sum = sumUsage(own);
    return { ...sum, model, cost_usd: own.some(({ cost_usd }) => cost_usd === null) ? null : sum.cost_usd };
  });
}
