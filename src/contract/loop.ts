import { z } from "zod/v3";
import { lazyObject, resultKind, timeSchema } from "./envelope.js";
import { runLimitsSchema, runSchema } from "./run.js";

export const OVERLAPS = ["skip", "queue"] as const;

export const loopSchema = lazyObject(() => ({
  id: z.string().uuid(),
  name: z.string(),
  status: z.enum(["active", "paused", "ended"]).describe("ended has no time left, or was removed."),
  cron: z.string().nullable(),
  once_at: timeSchema.nullable(),
  tz: z.string(),
  overlap: z.enum(OVERLAPS),
  command: z.array(z.string()),
  cwd: z.string(),
  env_file: z.string().nullable(),
  data_dir: z.string(),
  limits: runLimitsSchema.describe("Of each run."),
  next_at: timeSchema.nullable(),
  skipped: z.number().int().describe("Due times that started no run, because an earlier one was in the way."),
  last_run: runSchema.nullable(),
  created_at: timeSchema,
}));
export type Loop = z.infer<typeof loopSchema>;

export const loopResult = resultKind("loop", () => ({ loop: loopSchema }));
export const loopsResult = resultKind("loops", () => ({ loops: z.array(loopSchema) }));

/** In the order in which they are tried. */
export const SCHEDULERS = ["launchd", "systemd", "cron"] as const;
export type SchedulerName = (typeof SCHEDULERS)[number];

export const schedulerResult = resultKind("scheduler", () => ({
  scheduler: z.enum(SCHEDULERS).nullable().describe("Null if there was nothing to uninstall."),
  installed: z.boolean(),
  entries: z.array(z.object({ path: z.string().nullable().describe("Null for a crontab line."), content: z.string() })),
}));
export type SchedulerReport = z.infer<typeof schedulerResult.schema>;
