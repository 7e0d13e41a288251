import { z } from "zod/v3";
import { lazyObject, timeSchema } from "./envelope.js";
import { quotaWindowSchema } from "./session.js";
import { CAPABILITIES, type Capability, HOSTS, PERMISSIONS } from "./vocabulary.js";

const supportSchema = z.lazy(() => {
  const flags = Object.entries(CAPABILITIES).map(([name, meaning]) => [name, z.boolean().describe(meaning)]);
  const shape = Object.fromEntries(flags) as Record<Capability, z.ZodBoolean>;
  return z.object({ ...shape, permissions: z.array(z.enum(PERMISSIONS)) });
});

const quotaSchema = lazyObject(() => ({
  limits: z
    .array(
      z.object({
        model: z.string().nullable(),
        message: z.string(),
        met_at: timeSchema,
        resets_at: timeSchema.nullable(),
      }),
    )
    .describe("The usage limits that turns have met and that have not lifted, by their --model."),
  windows: z.array(quotaWindowSchema).describe("As the provider last reported them, less those that have reset since."),
  seen_at: timeSchema,
}));

export const manifestSchema = lazyObject(() => ({
  name: z.string(),
  extends: z.string().nullable().describe("The provider that config derives it from."),
  installed: z.boolean(),
  command: z.array(z.string()).nullable(),
  install_hint: z.string(),
  version: z.string().nullable(),
  tested_versions: z.array(z.string()).describe("Empty if the real CLI has never been run by orcr's tests."),
  logged_in: z.boolean().nullable().describe("Null where that can't be known for free."),
  quota: quotaSchema.nullable().describe("What turns have learnt of this caller's account. Null if nothing."),
  capabilities: z.record(z.enum(HOSTS), supportSchema.nullable()).describe("By host; null where it can't run."),
  caveats: z.array(z.string()),
  models: z.array(z.object({ id: z.string(), default: z.boolean(), efforts: z.array(z.string()) })).nullable(),
  efforts: z.array(z.string()).nullable(),
  startup: z
    .object({ median_ms: z.number().int().nullable(), samples: z.number().int() })
    .describe("From getting a slot to taking the prompt, over this store's latest turns."),
}));
export type Manifest = z.infer<typeof manifestSchema>;
