import { z } from "zod/v3";
import type { ErrorCode } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { TurnCall } from "../../services/start/draft.js";
import type { Waiting } from "../../services/waits/report.js";
import { OWN_VARIABLES } from "../../sessions/environment.js";
import { agentInput, settingFlags } from "./agent-input.js";
import { count, index, text, toggle, wait } from "./inputs.js";
import { jsonArgument, readJsonArgument } from "./user-files.js";
import { type Context, type Input, SETUP_ERRORS } from "./verb.js";

// The flags of the verbs that start turns and wait for them, and the requests that are made from them.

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
): Promise<TurnCall> {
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
export function waiting(input: Input<typeof waitInput>, options?: TurnCall["options"]): Waiting {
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
