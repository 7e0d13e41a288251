import { z } from "zod/v3";
import { lazyObject, timeSchema } from "../../../contract/envelope.js";
import type { Manifest } from "../../../contract/manifest.js";
import type { Setting } from "../../../contract/setting.js";
import type { Span } from "../../../contract/span.js";
import type { statusResult } from "../../../contract/status.js";
import type { Usage } from "../../../contract/usage.js";
import type { usageResult } from "../../../services/logs/usage.js";
import type { pruningResult } from "../../../services/upkeep/prune.js";
import { briefForm, type FullOf, pathFor, pathSchema, unlessEmpty } from "./form.js";

/** What `orcr contract` says of a verb, as far as its brief form needs it. */
interface Described {
  name: string;
  usage: string;
  summary: string;
  reference: {
    parameters: { name: string; type: string; choices: string[] | null; repeatable: boolean; description: string }[];
  } | null;
}

const spendingSchema = lazyObject(() => ({
  turns: z.number().int(),
  input_tokens: z.number().int().nullable(),
  output_tokens: z.number().int().nullable(),
  cost_usd: z.number().nullable(),
  unpriced_turns: z.number().int().optional().describe("How many turns have a cost that cost_usd lacks."),
}));

export function spending(turns: number, usage: Usage): z.infer<typeof spendingSchema> {
  const { input_tokens, output_tokens, cost_usd, unpriced_turns } = usage;
  return { turns, input_tokens, output_tokens, cost_usd, unpriced_turns: unpriced_turns || undefined };
}

function namesOf(flags: Record<string, unknown>): string[] {
  return Object.keys(flags).filter((name) => flags[name]);
}

/** The brief forms of the results that tell of orcr itself and this machine, by kind. */
export const INSTALLATION_FORMS = {
  contract: briefForm(
    () => ({ verbs: z.record(z.string()).describe("What each does, by its name.") }),
    ({ verbs }: { verbs: Described[] }) => ({
      verbs: Object.fromEntries(verbs.map(({ name, summary }) => [name, summary])),
    }),
  ),
  verb: briefForm(
    () => ({
      usage: z.string(),
      summary: z.string(),
      parameters: z
        .record(z.string())
        .describe("What each is for, by its name and what it takes. One that ends in … is a list."),
    }),
    ({ verb: { usage, summary, reference } }: { verb: Described }) => {
      const parameters = (reference?.parameters ?? []).map(({ name, type, choices, repeatable, description }) => {
        const takes = choices?.join("|") ?? (type === "boolean" || !name.startsWith("-") ? "" : type.toUpperCase());
        return [`${name} ${takes}`.trim() + (repeatable ? "…" : ""), description];
      });
      return { usage, summary, parameters: Object.fromEntries(parameters) };
    },
  ),
  providers: briefForm(
    () => ({
      providers: z.array(
        z.object({
          name: z.string(),
          installed: z.boolean(),
          logged_in: z.boolean().nullable().optional().describe("Null if that is not known."),
          models: z.array(z.string()).nullable().optional().describe("Null if they are not known."),
          limits: z
            .array(z.object({ model: z.string().nullable(), resets_at: timeSchema.nullable() }))
            .optional()
            .describe("The usage limits that it has met, and that have not lifted."),
        }),
      ),
    }),
    ({ providers }: { providers: Manifest[] }) => ({
      providers: providers.map(({ name, installed, logged_in, models, quota }) => ({
        name,
        installed,
        ...(installed && { logged_in, models: models?.map(({ id }) => id) ?? null }),
        limits: unlessEmpty(quota?.limits.map(({ model, resets_at }) => ({ model, resets_at })) ?? []),
      })),
    }),
  ),
  status: briefForm(
    () => ({
      version: z.string(),
      home: z.string(),
      providers: z.array(z.string()).describe("Those that are installed."),
      sandboxes: z.array(z.string()).describe("The providers whose sandbox works."),
      hosts: z.array(z.string()).describe("The pane hosts that are installed."),
      agents: z.record(z.number().int()).describe("How many have each status."),
      checks: z
        .array(z.object({ host: z.string(), name: z.string(), status: z.string(), problem: z.string().optional() }))
        .optional()
        .describe("With --self-test."),
      advice: z.array(z.object({ problem: z.string(), fix: z.string() })).optional(),
    }),
    ({ version, home, providers, sandboxes, hosts, counts, advice, self_test }: FullOf<typeof statusResult>) => ({
      version,
      home,
      providers: namesOf(providers),
      sandboxes: namesOf(sandboxes),
      hosts: Object.keys(hosts).filter((name) => hosts[name]?.installed),
      agents: Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0)),
      checks: self_test?.checks.map(({ duration_ms, problem, ...check }) => ({
        ...check,
        problem: problem ?? undefined,
      })),
      advice: unlessEmpty(advice),
    }),
  ),
  settings: briefForm(
    () => ({ settings: z.array(z.object({ key: z.string(), value: z.unknown(), source: z.string().nullable() })) }),
    ({ settings }: { settings: Setting[] }) => ({ settings: settings.map(({ file, ...setting }) => setting) }),
  ),
  skill: briefForm(
    () => ({ text: z.string() }),
    ({ text }: { text: string }) => ({ text }),
  ),
  usage_report: briefForm(
    () => ({
      groups: z.array(z.object({ key: z.string().nullable(), ...spendingSchema.schema.shape })),
      total: spendingSchema,
    }),
    ({ groups, turns, total }: FullOf<typeof usageResult>) => ({
      groups: groups.map(({ key, turns, usage }) => ({ key, ...spending(turns, usage) })),
      total: spending(turns, total),
    }),
  ),
  pruning: briefForm(
    () => ({
      dry_run: z.boolean(),
      agents: z.array(pathSchema),
      runs: z.array(pathSchema),
      kept: z.array(z.object({ path: pathSchema, reason: z.string() })).optional(),
    }),
    ({ dry_run, agents, runs, kept }: FullOf<typeof pruningResult>, reader) => ({
      dry_run,
      agents: agents.map((agent) => pathFor(reader, agent)),
      runs: runs.map((run) => pathFor(reader, run)),
      kept: unlessEmpty(kept.map((one) => ({ path: pathFor(reader, one), reason: one.reason }))),
    }),
  ),
  trace: briefForm(
    () => ({
      spans: z.array(
        z.object({
          name: z.string(),
          duration_ms: z.number().int().nullable().describe("Null until it has ended."),
          error: z.string().optional(),
        }),
      ),
    }),
    ({ spans }: { spans: Span[] }) => ({
      spans: spans.map(({ name, start_time, end_time, status, status_message }) => ({
        name,
        duration_ms: end_time === null ? null : Date.parse(end_time) - Date.parse(start_time),
        error: status === "error" ? (status_message ?? status) : undefined,
      })),
    }),
  ),
};
