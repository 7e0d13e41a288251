import { z } from "zod/v3";
import { lazyObject, timeSchema } from "./envelope.js";

const attributesSchema = z.lazy(() => z.record(z.union([z.string(), z.number(), z.boolean()])));
export type Attributes = z.infer<typeof attributesSchema>;

export const spanSchema = lazyObject(() => ({
  trace_id: z.string(),
  span_id: z.string(),
  parent_span_id: z.string().nullable(),
  name: z.string(),
  kind: z.enum(["client", "internal"]),
  status: z.enum(["unset", "error"]).describe("As OpenTelemetry has it, what went well is unset."),
  status_message: z.string().nullable().describe("The error's message, which counts as content."),
  start_time: timeSchema,
  end_time: timeSchema.nullable().describe("Null while it is open."),
  attributes: attributesSchema.describe("What is unknown is left out, since OpenTelemetry has no null."),
  events: z.array(z.object({ name: z.string(), time: timeSchema, attributes: attributesSchema })),
}));
export type Span = z.infer<typeof spanSchema>;
