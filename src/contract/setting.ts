import { z } from "zod/v3";
import { lazyObject, resultKind } from "./envelope.js";

export const settingSchema = lazyObject(() => ({
  key: z.string(),
  value: z.unknown().describe("As it is written; null if nothing sets it."),
  source: z.enum(["default", "user", "project"]).nullable().describe("Where the value comes from."),
  file: z.string().nullable().describe("The file that sets it."),
}));
export type Setting = z.infer<typeof settingSchema>;

export const settingResult = resultKind("setting", () => settingSchema.schema.shape);
