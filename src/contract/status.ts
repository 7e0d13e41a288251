import { z } from "zod/v3";
import { failureSchema, lazyObject, resultKind, timeSchema } from "./envelope.js";
import { HOSTS, PERMISSIONS } from "./vocabulary.js";

const strayPanes = z.lazy(() =>
  z.array(z.object({ id: z.string(), workspace: z.string(), label: z.string().nullable() })),
);

const hostReportSchema = lazyObject(() => ({
  installed: z.boolean(),
  program: z.string().nullable(),
  version: z.string().nullable(),
  session: z.string().describe("The one that orcr owns."),
  socket: z.string().nullable().describe("For `tmux -S`. Null for herdr, where the session's name is enough."),
  running: z.boolean().nullable().describe("Whether that session is."),
  orphan_panes: strayPanes.nullable().describe("Labelled with a path, but no agent's. Never touched."),
  unmarked_panes: strayPanes.nullable().describe("Not labelled with a path. Never touched."),
  drift: z.array(z.string()).nullable().describe("With --check: how it differs from what orcr relies on."),
  error: failureSchema.nullable().describe("Why some of this is null."),
}));
export type HostReport = z.infer<typeof hostReportSchema>;

const adviceSchema = lazyObject(() => ({ problem: z.string(), fix: z.string() }));
export type Advice = z.infer<typeof adviceSchema>;

const selfTestCheckSchema = lazyObject(() => ({
  host: z.enum(HOSTS),
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped"]).describe("Those after a host's first failure are skipped."),
  duration_ms: z.number().int().nullable(),
  problem: z.string().nullable(),
}));
export type SelfTestCheck = z.infer<typeof selfTestCheckSchema>;

export const statusResult = resultKind("status", () => ({
  version: z.string(),
  home: z.string(),
  store: z.object({ path: z.string(), version: z.number().int() }),
  caller: z.object({ id: z.string().nullable(), path: z.string(), scope: z.string(), sandboxed: z.boolean() }),
  counts: z.record(z.number().int()).describe("Agents by status."),
  slots: z.object({ used: z.number().int(), max: z.number().int() }),
  next_deadline: timeSchema.nullable(),
  providers: z.record(z.boolean()).describe("Whether each is installed."),
  default_permissions: z.enum(PERMISSIONS).describe("The mode of an agent that is given none."),
  sandboxes: z
    .record(z.boolean())
    .describe("For each installed provider: whether its commands run in a sandbox. If not, workspace refuses them."),
  default_host: z
    .enum(HOSTS)
    .describe("Where a new agent of the default provider runs, unless its request needs headless."),
  hosts: z.record(hostReportSchema).describe("The pane hosts. Headless needs nothing."),
  integrations: z
    .record(z.record(z.boolean().nullable()))
    .describe("For each provider: whether orcr can drive its TUI, and whether a host has the integration it needs."),
  advice: z.array(adviceSchema).describe("What is missing, and how to mend it."),
  self_test: z
    .object({ system: z.string(), node: z.string(), checks: z.array(selfTestCheckSchema) })
    .nullable()
    .describe("Null without --self-test."),
}));
export type Status = z.infer<typeof statusResult.schema>;
