import { z } from "zod/v3";
import type { ValueType } from "../../config/schema.js";
import { type Flags, ROWS, type Row, type ValueOf, type VerbGroup } from "../../config/settings.js";
import { hostSchema } from "../../contract/access.js";
import { type ErrorCode, OrcrError } from "../../contract/errors.js";
import type { AgentRequest } from "../../services/start/draft.js";
import { commaList, count, dollars, text, timeLimit } from "./inputs.js";
import { jsonArgument } from "./user-files.js";
import { type Context, SETUP_ERRORS } from "./verb.js";

// The flags of the verbs that start agents, and the request that is made from them.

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
