import { z } from "zod/v3";
import type { ValueType } from "../../config/schema.js";
import { type Flags, ROWS, type Row, type ValueOf, type VerbGroup } from "../../config/settings.js";
import { hostSchema } from "../../contract/access.js";
import { type ErrorCode, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { AgentRequest, TurnRequest } from "../../services/start/draft.js";
import type { Waiting } from "../../services/waits/await-turns.js";
import { OWN_VARIABLES } from "../../sessions/environment.js";
import { commaList, count, dollars, index, text, timeLimit, toggle, wait } from "./inputs.js";
import { requireOneStdinReader } from "./stdin.js";
import { jsonArgument, readJsonArgument, readUserText } from "./user-files.js";
import { type Context, type Input, SETUP_ERRORS } from "./verb.js";

// The flags of the verbs that start agents and turns, and the requests that are made from them.

const SCHEMAS: Record<ValueType, z.ZodTypeAny> = {
  text,
  title: text.max(200),
  provider: text,
  toggle: z.boolean(),
  count,
  dollars,
  duration: timeLimit,
  folders: z.array(text),
  hosts: commaList(hostSchema),
  names: commaList(text),
  json: jsonArgument,
};

type NameIn<Group, R extends Row> = Group extends R["flag"]["verbs"][number] ? R["flag"]["name"] : never;
type FlagSchemas<Group> = { [R in Row as NameIn<Group, R>]: z.ZodOptional<z.ZodType<ValueOf<R>>> };

/** The flags that the table of settings gives to a group of verbs. */
export function settingFlags<Group extends VerbGroup>(group: Group): FlagSchemas<Group> {
  const flags = ROWS.flatMap(([, { flag, help }]) => {
    if (!flag.verbs.some((one) => one === group)) return [];
    const schema = typeof flag.type === "string" ? SCHEMAS[flag.type] : z.enum(flag.type);
    return [[flag.name, schema.optional().describe(help)]];
  });
  return Object.fromEntries(flags);
}

/** What `agent run`, `agent ask` and `fanout` take for the agents that they start. */
export const agentInput = settingFlags("start");

/** Why an agent may not start. */
export const START_ERRORS: ErrorCode[] = [
  "path_in_use",
  "key_conflict",
  ...SETUP_ERRORS,
  "unsupported",
  "limit_exceeded",
  "invalid_state",
  "not_found",
];

/** Has the agents end with their turn by default, for a verb that wants only one answer from them. */
export function endingWithTurn<Given extends Flags>(input: Given): Given {
  return { ...input, gc: input.gc ?? (input.keepProcesses ? "auto" : "immediate") };
}

export async function agentRequest(input: Flags, context: Context): Promise<AgentRequest> {
  if (input.surface === "task" && input.label === undefined) {
    throw new OrcrError("usage", "--surface task needs --label.", {
      hint: "The label is the name that other clients show.",
    });
  }
  if (input.mcpConfig === undefined) return input;
  const { readMcpConfig } = await import("./mcp-config.js");
  return { ...input, mcpServers: await readMcpConfig(input.mcpConfig, context) };
}

export const promptInput = {
  prompt: z.string().optional().describe("The text, which may also be the last argument. - reads it from stdin."),
  promptFile: text.optional().describe("Read the text from this file."),
  context: z.array(text).optional().describe("Add this file's text after the prompt, as material. - reads stdin."),
  withChanges: z
    .array(text)
    .optional()
    .describe("Add the patch of this agent's work, or of each that a pattern matches."),
};

export async function readPrompt(input: Input<typeof promptInput>, context: Context): Promise<string> {
  const text = await readText(input, context);
  return text + (await readAppendix(input, text, context));
}

/** The prompt without its appendix. */
export async function readText(input: Input<typeof promptInput>, context: Context): Promise<string> {
  const prompt = await readOptionalText(input, context);
  if (prompt !== null) return prompt;
  throw new OrcrError("usage", "No prompt was given.", {
    hint: "Give it as the last argument, with -p TEXT or --prompt-file FILE, or on stdin with -p -.",
  });
}

export async function readOptionalPrompt(input: Input<typeof promptInput>, context: Context): Promise<string | null> {
  const text = await readOptionalText(input, context);
  return text && text + (await readAppendix(input, text, context));
}

/** What `--context` and `--with-changes` add to a prompt. */
export async function readAppendix(
  { context: files, withChanges }: Input<typeof promptInput>,
  text: string,
  context: Context,
): Promise<string> {
  const room = LIMITS.prompt_bytes - Buffer.byteLength(text);
  const material = files ? await (await import("./material.js")).describeMaterial(files, room, context) : "";
  if (!withChanges) return material;
  const { describeChanges } = await import("../../services/changes/prompt.js");
  return material + (await describeChanges(await context.connect(), withChanges, room - Buffer.byteLength(material)));
}

async function readOptionalText(input: Input<typeof promptInput>, context: Context): Promise<string | null> {
  const { prompt, promptFile } = input;
  if (context.terminal) requireOneStdinReader(input);
  if ((prompt ?? promptFile) === undefined && (input.context ?? input.withChanges)) {
    throw new OrcrError("usage", `${input.context ? "--context" : "--with-changes"} needs a prompt.`, {
      hint: `Say what is to be done with the ${input.context ? "material" : "patch"}.`,
    });
  }
  if (prompt !== undefined && promptFile !== undefined) {
    throw new OrcrError("usage", "The prompt was given twice.", { hint: "Give the text or --prompt-file, not both." });
  }
  const file = promptFile ?? (prompt === "-" && context.terminal ? prompt : undefined);
  const read = file === undefined ? prompt : await readUserText(file, "the prompt", LIMITS.prompt_bytes, context);
  if (read === undefined) return null;
  if (read.trim() === "")
    throw new OrcrError("invalid_input", "The prompt is empty.", { hint: "Say what the agent is to do." });
  if (Buffer.byteLength(read) <= LIMITS.prompt_bytes) return read;
  throw new OrcrError("invalid_input", `The prompt is over ${LIMITS.prompt_bytes} bytes.`, {
    hint: "Put the material in a file, and name that in the prompt.",
  });
}

const assignment = text
  .regex(/^[A-Za-z_]\w*=/, "expected NAME=VALUE")
  .refine((pair) => !OWN_VARIABLES.includes(splitAssignment(pair)[0]), "orcr sets that variable itself")
  .refine((pair) => !pair.startsWith("ORCR_MOCK_SCRIPT="), "set that variable in orcr's own environment");

/** What every verb that starts a turn takes, besides the prompt. */
export const turnInput = {
  ...settingFlags("turn"),
  image: z.array(text).max(20).optional().describe("Show it this PNG, JPEG, GIF or WebP file with the prompt."),
  env: z.array(assignment).optional().describe("Set NAME=VALUE for the agent, over the caller's environment."),
  key: text
    .max(512)
    .optional()
    .describe(
      "Idempotency key: the same key again joins this turn, replays it if it completed, and else redoes it. `agent export` takes keys to another machine.",
    ),
  schema: jsonArgument.optional().describe("A JSON Schema, as a file or inline. result.output is the valid answer."),
  check: text
    .optional()
    .describe("A shell command that gets the answer on stdin, in the agent's cwd, and must exit 0."),
  retries: index
    .max(LIMITS.retries)
    .optional()
    .describe("How often a miss of --schema or --check is sent back. Default 1."),
  onLimit: z.enum(["fail", "wait"]).optional().describe("At a usage limit: fail (default), or wait for it to lift."),
  workItem: count.optional().describe("The checklist item that follows this turn."),
  raw: toggle.describe("Let the provider read the prompt as one of its slash commands."),
};

export const waitInput = {
  wait,
  failBlocked: toggle.describe("Exit 9 if the turn stops for input. --schema and --check imply it."),
};

/** The errors that a turn can end with. */
export const TURN_ERRORS: ErrorCode[] = [
  "agent_failed",
  "agent_stopped",
  "agent_lost",
  "continuity_unverified",
  "output_invalid",
  "timeout",
  "login_required",
  "rate_limited",
  "limit_exceeded",
  ...SETUP_ERRORS,
  "unsupported",
  "invalid_state",
  "blocked",
];

export async function turnRequest(
  input: Input<typeof turnInput> & Pick<Input<typeof waitInput>, "wait">,
  prompt: string,
  context: Context,
): Promise<TurnRequest> {
  return {
    prompt,
    raw: input.raw ?? false,
    images: input.image && (await (await import("./images.js")).readImages(input.image, context)),
    env: Object.fromEntries((input.env ?? []).map(splitAssignment)),
    key: input.key ?? null,
    workItem: input.workItem ?? null,
    awaited: input.wait !== 0,
    recheckMs: input.wait || undefined,
    options: {
      schema: input.schema === undefined ? null : await readSchema(input.schema, context),
      check: input.check ?? null,
      retries: input.retries ?? 1,
      on_limit: input.onLimit ?? "fail",
      timeout_ms: input.timeout ?? null,
    },
  };
}

/** How to wait for a turn. With --schema or --check a blocked turn fails, since it has no answer to check. */
export function waiting(input: Input<typeof waitInput>, options?: TurnRequest["options"]): Waiting {
  const checked = Boolean(options?.schema ?? options?.check);
  return { waitMs: input.wait ?? null, failBlocked: input.failBlocked ?? checked };
}

async function readSchema(given: z.output<typeof jsonArgument>, context: Context): Promise<Record<string, unknown>> {
  const anyObject = z.record(z.unknown()).describe('Give a JSON Schema, such as {"type": "object"}.');
  const schema = await readJsonArgument("--schema", given, anyObject, context);
  await (await import("../../services/output-schema/compile.js")).compileOutputSchema(schema);
  return schema;
}

function splitAssignment(pair: string): [name: string, value: string] {
  const at = pair.indexOf("=");
  return [pair.slice(0, at), pair.slice(at + 1)];
}

/** The flags that have another meaning on a verb that starts a team. */
export const teamInput = {
  name: text.optional().describe("The team's name, beside the caller. With no name or path, one is made up."),
  path: text.optional().describe("The team's path: its agents are PATH/0, PATH/1 and so on. {rand} is expanded once."),
  maxBudgetUsd: agentInput.maxBudgetUsd.describe(
    "End the turns once they have together cost this much. Their model must have a price.",
  ),
  key: turnInput.key.describe("Idempotency key: the same key again redoes only what is unfinished."),
  workItem: turnInput.workItem.describe("The checklist item that follows all these turns."),
  wait,
};
