import { z } from "zod/v3";
import { lazyObject } from "./envelope.js";

export const usageSchema = lazyObject(() => ({
  input_tokens: z.number().int().nullable().describe("Includes the cached ones."),
  cached_input_tokens: z.number().int().nullable(),
  output_tokens: z.number().int().nullable(),
  cost_usd: z.number().nullable().describe("As far as it is known. It is the whole cost only if unpriced_turns is 0."),
  unpriced_turns: z.number().int().describe("How many turns have a cost that cost_usd lacks, wholly or in part."),
}));
export type Usage = z.infer<typeof usageSchema>;

/** What a provider reports, which knows nothing of turns. */
export type ReportedUsage = Omit<Usage, "unpriced_turns">;

/** What a session has used of one model. Its cost is null if any of its requests has no price. */
export interface ModelUsage extends ReportedUsage {
  model: string | null;
}

export const UNKNOWN_USAGE: Usage = {
  input_tokens: null,
  cached_input_tokens: null,
  output_tokens: null,
  cost_usd: null,
  unpriced_turns: 0,
};

/** Adds up what is known. A figure stays null only if no part has it. */
export function sumUsage(parts: Partial<Usage>[]): Usage {
  const sum = (key: keyof Usage): number | null =>
    parts.reduce<number | null>(
      (total, { [key]: value = null }) => (value === null ? total : (total ?? 0) + value),
      null,
    );
  const cost = sum("cost_usd");
  return {
    input_tokens: sum("input_tokens"),
    cached_input_tokens: sum("cached_input_tokens"),
    output_tokens: sum("output_tokens"),
    // Binary fractions leave noise in the last digits.
    cost_usd: cost === null ? null : Math.round(cost * 1e10) / 1e10,
    unpriced_turns: sum("unpriced_turns") ?? 0,
  };
}
