import { z } from "zod/v3";
import type { ModelUsage, Usage } from "../../../contract/usage.js";
import { tokenCount } from "../../shared/figures.js";
import { atListPrice } from "../../shared/prices.js";

// The parts of a model message, and of background work, which the event stream and the transcript share.

/** A piece of background work. `kind` is Claude's name for it, which differs between its stream and its hooks. */
export interface Task {
  id: string;
  kind: string;
  /** Its command, or else its description. */
  label: string;
}

/** The tool through which Claude gives an answer that has a schema. */
export const OUTPUT_TOOL = "StructuredOutput";

/** The model named on messages that Claude writes itself, such as errors. */
export const NO_MODEL = "<synthetic>";

const textBlock = z.object({ type: z.literal("text"), text: z.string() });

/** A list of blocks, or a string that stands for one text block. Kinds that `block` doesn't know are left out. */
function blocksOf<Block>(block: z.ZodType<Block, z.ZodTypeDef, unknown>): z.ZodType<Block[], z.ZodTypeDef, unknown> {
  return z
    .union([z.string().transform((text) => [{ type: "text", text }]), z.array(z.unknown())])
    .transform((items) => items.flatMap((item) => block.safeParse(item).data ?? []));
}

export const contentSchema = blocksOf(
  z.discriminatedUnion("type", [
    textBlock,
    z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
    z.object({
      type: z.literal("tool_result"),
      tool_use_id: z.string(),
      content: blocksOf(textBlock)
        .transform((blocks) => blocks.map((block) => block.text).join("\n"))
        .catch(""),
      is_error: z.boolean().catch(false),
    }),
  ]),
);
export type Content = z.infer<typeof contentSchema>;

export function textOf(content: Content): string {
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** A bad count must not lose the message that it comes with. */
const count = tokenCount.nullish().catch(null);

export const tokensSchema = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
  cache_creation: z.object({ ephemeral_1h_input_tokens: count }).nullish(),
  speed: z.string().nullish(),
});
export type Tokens = z.infer<typeof tokensSchema>;

export const replySchema = z.object({
  id: z.string(),
  model: z.string(),
  content: contentSchema,
  usage: tokensSchema,
  stop_reason: z.string().nullish(),
});

/** Claude counts fresh, cache-written and cache-read input separately. orcr's `input_tokens` is their sum. */
export function usageOf(tokens: Tokens): Usage {
  const cached = tokens.cache_read_input_tokens ?? 0;
  return {
    input_tokens: (tokens.input_tokens ?? 0) + (tokens.cache_creation_input_tokens ?? 0) + cached,
    cached_input_tokens: cached,
    output_tokens: tokens.output_tokens ?? 0,
    cost_usd: null,
    unpriced_turns: 0,
  };
}

/** Without the `[1m]` by which Claude asks for a larger context. */
export function plainModel(model: string): string {
  return model.replace(/\[.*\]$/, "");
}

/** One request's usage at the list price, of which fast mode has none. */
export function requestUsage(model: string | null, tokens: Tokens): ModelUsage {
  const usage = atListPrice("anthropic", model && plainModel(model), {
    input: usageOf(tokens).input_tokens ?? 0,
    cacheRead: tokens.cache_read_input_tokens ?? 0,
    cacheWrite: tokens.cache_creation_input_tokens ?? 0,
    longCacheWrite: tokens.cache_creation?.ephemeral_1h_input_tokens ?? 0,
    output: tokens.output_tokens ?? 0,
  });
  return tokens.speed === "fast" ? { ...usage, cost_usd: null } : usage;
}
