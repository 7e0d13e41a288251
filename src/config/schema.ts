import { z } from "zod/v3";
import { hostSchema } from "../contract/access.js";
import { firstSentence } from "../contract/clip.js";
import { durationSchema } from "../contract/duration.js";
import { word as argument, unwrap } from "../contract/zod.js";
import { isObject } from "../os/json/json.js";
import { type KeyIn, type Place, type Row, rowsIn, type ValueOf } from "./settings.js";

const name = z.string().regex(/^[a-z][a-z0-9_-]{0,63}$/, "expected a name like [a-z][a-z0-9_-]{0,63}");
/** No argument, variable or path can hold a NUL. */
const text = z.string().regex(/^[^\0]*$/, "expected no NUL character");
const word = text.min(1);
const whole = z.number().int().nonnegative();
const count = z.number().int().min(1);
const argv = z.array(word).min(1);
const dollars = z.number().nonnegative();
const paths = z.array(word.regex(/^(\/|~(\/|$))/, "expected a path that begins with / or ~/"));
const hiddenPaths = z.array(
  word.regex(/^!?(\/|~\/)[^*?]+$/, "expected a path that begins with / or ~/, or ! and such a path, with no wildcard"),
);
const session = z.string().regex(/^(?!default$)[\w][\w.-]{0,63}$/, "expected a session name of orcr's own");

const hook = z
  .array(argument)
  .min(1)
  .refine(
    ([program = "orcr"]) => /^(~?\/.+|[^/\s]+)$/.test(program),
    "expected a program's name, or its path from / or ~/, and then each argument as an item of its own",
  );

/** Any key may be left out, and an unknown one is refused. */
const optionalKeys = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial().strict();

/** How a config file gives each type of setting. verbs/shared/agent-input.ts has the same for flags. */
export const VALUE_SCHEMAS = {
  text: word,
  title: word.max(200),
  provider: name,
  toggle: z.boolean(),
  count,
  dollars: dollars.positive(),
  duration: durationSchema,
  folders: z.array(word),
  hosts: z.array(hostSchema),
  names: z.array(word),
  json: z.union([word, z.record(z.unknown())]),
};
export type ValueType = keyof typeof VALUE_SCHEMAS;

type SettingKeys<Where extends Place> = { [R in Row as KeyIn<R>[Where] & string]: z.ZodType<ValueOf<R>> };

/** The keys that the table of settings gives to a place in the file, each with the first sentence of its help. */
function settingKeys<Where extends Place>(place: Where): SettingKeys<Where> {
  const prefix = place === "profile" ? "" : "A default for agents. ";
  const keys = rowsIn(place).map(([key, { flag, help }]) => {
    const schema = typeof flag.type === "string" ? VALUE_SCHEMAS[flag.type] : z.enum(flag.type);
    return [key, schema.describe(prefix + firstSentence(help))];
  });
  return Object.fromEntries(keys);
}

const { max_iterations, ...agentDefaults } = settingKeys("top");

const profileSchema = optionalKeys({ description: z.string(), ...settingKeys("profile") });
export type Profile = z.infer<typeof profileSchema>;

const priceSchema = z.object({ input: dollars, cached_input: dollars.optional(), output: dollars }).strict();
export type Price = z.infer<typeof priceSchema>;

const providerSchema = optionalKeys({
  command: z.union([word, argv]).describe("The program, or a list of it and its leading arguments."),
  acp: argv.describe("Adds a provider that speaks the Agent Client Protocol: its program and arguments."),
  extends: name.describe("Adds a provider that is this one under another name, such as a second account."),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, "expected a variable's name"), text.nullable())
    .describe("Variables to set for it, or with null to unset. A value may begin with ~, or refer to a variable."),
  args: z.array(text).describe("Arguments to put after its command."),
  ...settingKeys("provider"),
  prices: z
    .record(priceSchema)
    .describe('US dollars a million tokens, by model, or "*" for any. They come before any other price.'),
});

/** `$ORCR_HOME/config.json`. */
export const configSchema = optionalKeys({
  $schema: z.string(),
  ...agentDefaults,
  default_provider: name.describe("The provider when none is named. Unset: the first one installed."),
  add_dirs: paths.describe("Folders that agents may write besides their cwd."),
  hidden_paths: hiddenPaths.describe(
    "More paths that agents below bypass can't read. !PATH lifts one of the usual ones.",
  ),
  trusted_projects: paths.describe("Folders, with all below them, whose own settings are loaded below bypass."),
  max_live: count.describe("Turns that run at once. The rest queue."),
  max_depth: count.describe("Generations of agents that start agents."),
  max_descendants: count.describe("Agents below any one agent."),
  max_iterations: max_iterations.describe("Model requests in a turn. It caps every profile and flag."),
  max_idle_panes: whole.describe("Idle agents that keep a pane. The longest idle are reaped first."),
  park_after: durationSchema.describe("How long an agent is idle before it is parked."),
  reap_after: durationSchema.describe("How long it is parked before it is ended."),
  question_hold: durationSchema.describe("How long a process is kept for a blocked turn."),
  start_timeout: durationSchema.describe("How long a provider may take to open its session."),
  stall_timeout: durationSchema.describe("How long a turn may show no sign of life while no tool is running."),
  transient_retries: whole.max(20).describe("How often a turn goes on after an overload, a cut stream or a stall."),
  transient_backoff: durationSchema.describe(
    "The wait before the first of those. Each is ten times the last, up to 5m.",
  ),
  background_wait: durationSchema.describe("How long an answer waits for the agent's background commands."),
  transcript_freshness_timeout_ms: whole.describe(
    "How long logs --last-response waits for the transcript to catch up.",
  ),
  terminal_format: z.enum(["json", "text"]).describe("What a verb prints when its stdout is a terminal."),
  hook_timeout: durationSchema
    .refine((ms) => ms > 0 && ms <= 24 * 3_600_000, "expected more than 0, and at most 24h")
    .describe("How long a hook may run."),
  hooks: optionalKeys({
    blocked: hook.describe("Runs when a turn blocks."),
    turn_ended: hook.describe("Runs when a turn ends, however it does."),
    run_ended: hook.describe("Runs when a workflow's or a loop's run ends. A pause is no end."),
  }).describe("Programs, each a list with its arguments, that get the envelope of a turn or a run on stdin."),
  herdr: z.object({ session }).strict().describe("The herdr session that orcr owns."),
  providers: z.record(name, providerSchema).describe("Settings by provider."),
  profiles: z.record(name, profileSchema).describe("Roles for --profile. One replaces a built-in of its name."),
});
export type ConfigFile = z.infer<typeof configSchema>;

/** A project's `.orcr/config.json`. It comes with a cloned repository, so it can't name a program. */
export const projectConfigSchema = configSchema.pick({ $schema: true, default_provider: true, profiles: true });
export type ProjectConfig = z.infer<typeof projectConfigSchema>;

/** Splits a dotted key into a path. A model's name may have dots of its own, as in `providers.x.prices.m-5.1.input`. */
export function splitKey(key: string): string[] {
  const path: string[] = [];
  const words = key.split(".");
  while (words.length > 0) {
    const parent = schemaAt(configSchema, path);
    const takesDots = parent instanceof z.ZodRecord && parent.keySchema.safeParse("a.b").success;
    const endsInField = takesDots && words.length > 1 && keysAt(parent.valueSchema, []).includes(words.at(-1) ?? "");
    path.push(words.splice(0, takesDots ? words.length - Number(endsInField) : 1).join("."));
  }
  return path;
}

/** The part of the schema at that path, or undefined if it has no such key. */
export function schemaAt(schema: z.ZodTypeAny | undefined, [first, ...rest]: string[]): z.ZodTypeAny | undefined {
  const inner = schema && unwrap(schema);
  if (first === undefined) return inner;
  if (inner instanceof z.ZodRecord) return schemaAt(inner.valueSchema, rest);
  return inner instanceof z.ZodObject && Object.hasOwn(inner.shape, first)
    ? schemaAt(inner.shape[first], rest)
    : undefined;
}

export function keysAt(schema: z.ZodTypeAny, path: string[]): string[] {
  const inner = schemaAt(schema, path);
  return inner instanceof z.ZodObject ? Object.keys(inner.shape) : [];
}

export function valueAt(value: unknown, [first, ...rest]: string[]): unknown {
  if (first === undefined) return value;
  return isObject(value) && Object.hasOwn(value, first) ? valueAt(value[first], rest) : undefined;
}
