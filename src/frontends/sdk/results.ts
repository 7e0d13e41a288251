import { z } from "zod/v3";
import { type Agent, agentResult, agentSchema } from "../../contract/agent.js";
import type { Envelope } from "../../contract/envelope.js";
import type { Failure } from "../../contract/errors.js";
import { type Turn, turnSchema } from "../../contract/turn.js";
import { parseExact, stringifyExact } from "../../os/exact-json.js";
import type { Verb } from "../../verbs/shared/verb.js";
import type { ZodSchema } from "./api.js";
import { type Client, makeHandle } from "./handles.js";
import { parseOutput } from "./zod.js";

/** An envelope's result with its agents as handles, and its outputs as the caller's zod schema parses them. */
export async function enrich(
  client: Client,
  verb: Verb,
  envelope: Envelope,
  schema: ZodSchema<unknown> | undefined,
): Promise<{ result: unknown; error: Failure | null }> {
  const shape = verb.results.find(({ kind }) => kind === envelope.kind)?.schema;
  // Through JSON, so that it is just what the CLI prints, and shares no object with the verb.
  const result = parseExact(stringifyExact(envelope.result), (digits) =>
    (/^-?\d+$/.test(digits) ? BigInt : Number)(digits),
  );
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
