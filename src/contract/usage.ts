import { z } from "zod/v3";
import { lazyObject } from "./envelope.js";

export const usageSchema = lazyObject(() => ({
  input_tokens: z.number().int().nullable().describe("Includes the cached ones."),
  cached_input_tokens: z.number().int().nullable(),
  output_tokens: z.number().int().nullable(),
  cost_usd: z.number().nullable(),
}));
export type Usage = z.infer<typeof usageSchema>;

export const UNKNOWN_USAGE: Usage = {
  input_tokens: null,
  cached_input_tokens: null,
  output_tokens: null,
  cost_usd: null,
};

/** Adds up what is known. A figure stays null only if no part has it. */
export function sumUsage(parts: Usage[]): Usage {
  const sum = (key: keyof Usage): number | null => {
    const known = parts.flatMap((part) => part[key] ?? []);
    return known.length === 0 ? null : known.reduce((total, value) => total + value);
  };
  return {
    input_tokens: sum("input_tokens"),
    cached_input_tokens: sum("cached_input_tokens"),
    output_tokens: sum("output_tokens"),
    cost_usd: sum("cost_usd"),
  };
}
