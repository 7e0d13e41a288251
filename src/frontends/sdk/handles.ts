import { z } from "zod/v3";
import { type Agent, agentResult, agentSchema } from "../../contract/agent.js";
import type { Envelope } from "../../contract/envelope.js";
import { type Failure, OrcrError } from "../../contract/errors.js";
import { type Turn, turnSchema } from "../../contract/turn.js";
import { copyExact } from "../../os/json/exact.js";
import type { VerbName } from "../../verbs/catalog/table.js";
import type { Verb } from "../../verbs/shared/verb.js";
import type { OrcrOptions, Stream, ZodSchema } from "./api.js";
import { SdkError } from "./error.js";
import { HANDLE_METHODS } from "./generated-methods.js";
import { parseOutput } from "./zod.js";

export type Input = Record<string, unknown>;

/** One `orcr` object's settings, and its ways to run a verb. */
export interface Client extends Pick<OrcrOptions, "env" | "cwd"> {
  onWarning(message: string): void;
  call(name: VerbName, input: Input, schema?: ZodSchema<unknown>): Promise<unknown>;
  stream(name: VerbName, input: Input): Stream<object, unknown>;
  /** Streams or not, as its input says. */
  method(name: VerbName): (input?: Input) => unknown;
}

/**
 * Adds the agent's methods to `result`. What it adds isn't enumerable, so a result still prints, compares and
 * serialises as the CLI's does.
 */
export function makeHandle(client: Client, result: object, agent: Agent, schema?: ZodSchema<unknown>): void {
  const { id, path, ref, data_dir } = agent;
  const bind = (input: Input | string = {}): Input => ({
    ...(typeof input === "string" ? { prompt: input } : input),
    target: id,
  });
  const verbs = HANDLE_METHODS.map((word) => [word, (input?: Input) => client.method(`agent ${word}`)(bind(input))]);
  async function* follow(kind: string, input: Input): AsyncGenerator<object> {
    for await (const line of client.stream("agent inspect", { ...input, follow: true })) {
      if ("kind" in line && line.kind === kind) yield line;
    }
  }
  const members = {
    ...Object.fromEntries(verbs),
    id,
    path,
    ref,
    wait: async (input?: Input) => onlyTurn(path, await client.call("agent wait", bind(input), schema)),
    events: (input?: Input) => follow("event", bind(input)),
    deltas: (input?: Input) => follow("delta", { ...bind(input), deltas: true }),
  };
  for (const [name, value] of Object.entries(members)) {
    if (!Object.hasOwn(result, name)) Object.defineProperty(result, name, { value });
  }
  Object.defineProperty(result, "dataDir", { get: () => data_dir ?? refuseDataDir(path) });
}

/** Throws, since a null would silently become part of a file's path. */
function refuseDataDir(path: string): never {
  throw SdkError.from(
    new OrcrError("unsupported", `orcr didn't start ${path}, so it has no data directory.`, {
      hint: "Test data_dir first, which is null for such an agent.",
    }),
  );
}

function onlyTurn(path: string, result: unknown): Turn {
  const [turn] = (result as { turns: Turn[] }).turns;
  if (turn) return turn;
  throw SdkError.from(
    new OrcrError("invalid_state", `${path} has had no turn to wait for.`, { hint: "Give it one with resume()." }),
  );
}

/** An envelope's result with its agents as handles, and its outputs as the caller's zod schema parses them. */
export async function enrich(
  client: Client,
  verb: Verb,
  envelope: Envelope,
  schema: ZodSchema<unknown> | undefined,
): Promise<{ result: unknown; error: Failure | null }> {
  const shape = verb.results.find(({ kind }) => kind === envelope.kind)?.schema;
  // Through JSON, so that it is just what the CLI prints, and shares no object with the verb.
  const result = copyExact(envelope.result, (digits) => (/^-?\d+$/.test(digits) ? BigInt : Number)(digits));
  let { error } = envelope;
  for (const [part, value] of shape ? partsOf(shape, result) : []) {
    if (part === agentSchema) makeHandle(client, value, value as Agent);
    if (part === agentResult.schema) makeHandle(client, value, (value as { agent: Agent }).agent, schema);
    if (part === turnSchema && schema) {
      const miss = await parseOutput(value as Turn, schema);
      error ??= miss;
    }
  }
  return { result, error };
}

/** Each object in a value, with its schema. By following the schema, users' data is never taken for an agent. */
function* partsOf(schema: z.ZodTypeAny, value: unknown): Generator<[z.ZodTypeAny, object]> {
  if (typeof value !== "object" || value === null) return;
  yield [schema, value];
  if (schema instanceof z.ZodLazy) yield* partsOf(built(schema), value);
  else if (schema instanceof z.ZodNullable) yield* partsOf(schema.unwrap(), value);
  else if (schema instanceof z.ZodArray) for (const item of value as unknown[]) yield* partsOf(schema.element, item);
  else if (schema instanceof z.ZodObject) {
    for (const [key, field] of Object.entries<z.ZodTypeAny>(schema.shape))
      yield* partsOf(field, Reflect.get(value, key));
  }
}

const builtSchemas = new WeakMap<object, z.ZodTypeAny>();

/** zod builds a lazy schema anew each time that it is asked. */
function built(lazy: z.ZodLazy<z.ZodTypeAny>): z.ZodTypeAny {
  const schema = builtSchemas.get(lazy) ?? lazy.schema;
  builtSchemas.set(lazy, schema);
  return schema;
}
