import type { ModelUsage } from "../../../contract/usage.js";
import { atListPrice, type RequestTokens } from "../../shared/prices.js";

/** The list has the prices of the standard service tier only, so a request on another, such as fast, has none. */
export function priced(model: string | null, tier: string | null, tokens: RequestTokens): ModelUsage {
  const usage = atListPrice("openai", model, tokens);
  return tier === null || tier === "default" ? usage : { ...usage, cost_usd: null };
}
