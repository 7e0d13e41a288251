import { z } from "zod/v3";
import { lazyObject } from "./envelope.js";
import { CAPABILITIES, type Capability, HOSTS, PERMISSIONS } from "./vocabulary.js";

const supportSchema = z.lazy(() => {
  const flags = Object.entries(CAPABILITIES).map(([name, meaning]) => [name, z.boolean().describe(meaning)]);
  const shape = Object.fromEntries(flags) as Record<Capability, z.ZodBoolean>;
  return z.object({ ...shape, permissions: z.array(z.enum(PERMISSIONS)) });
});

export const manifestSchema = lazyObject(() => ({
  name: z.string(),
  installed: z.boolean(),
  command: z.array(z.string()).nullable(),
  install_hint: z.string(),
  version: z.string().nullable(),
  tested_versions: z.array(z.string()).describe("Empty if the real CLI has never been run by orcr's tests."),
  logged_in: z.boolean().nullable().describe("Null where that can't be known for free."),
  capabilities: z.record(z.enum(HOSTS), supportSchema.nullable()).describe("By host; null where it can't run."),
  caveats: z.array(z.string()),
  models: z.array(z.object({ id: z.string(), default: z.boolean(), efforts: z.array(z.string()) })).nullable(),
  efforts: z.array(z.string()).nullable(),
  startup: z
    .object({ median_ms: z.number().int().nullable(), samples: z.number().int() })
    .describe("From getting a slot to taking the prompt, over this store's latest turns."),
}));
export type Manifest = z.infer<typeof manifestSchema>;
