import type { z } from "zod/v3";
import { ignoreOverride, zodToJsonSchema } from "zod-to-json-schema";
import { configSchema } from "../../config/schema.js";
import { agentSchema } from "../../contract/agent.js";
import { failureSchema, VERSION } from "../../contract/envelope.js";
import { deltaCutSchema, deltaSchema, eventSchema, handleSchema } from "../../contract/event.js";
import { loopSchema } from "../../contract/loop.js";
import { manifestSchema } from "../../contract/manifest.js";
import { logLineSchema, runSchema } from "../../contract/run.js";
import { blockedSchema } from "../../contract/session.js";
import { transcriptLineSchema } from "../../contract/transcript.js";
import { turnSchema } from "../../contract/turn.js";
import { usageSchema } from "../../contract/usage.js";
import { briefSchemas } from "./brief/index.js";
import type { Verb } from "./verb.js";

export type JsonSchema = Record<string, unknown>;

const DIALECT = "http://json-schema.org/draft-07/schema#";

/** Parts that many results share. */
const PARTS = {
  agent_object: agentSchema,
  blocked: blockedSchema,
  failure: failureSchema,
  loop_object: loopSchema,
  run_object: runSchema,
  usage: usageSchema,
};
const LINES = {
  event: eventSchema,
  handle: handleSchema,
  delta: deltaSchema,
  delta_cut: deltaCutSchema,
  transcript_message: transcriptLineSchema,
  log_line: logLineSchema,
};

/** Every schema of orcr's output by name, referring to each other as `#/definitions/NAME`. */
export function outputDefinitions(verbs: Verb[]): Record<string, JsonSchema> {
  const kinds = Object.fromEntries(verbs.flatMap((verb) => verb.results).map(({ kind, schema }) => [kind, schema]));
  const briefs = briefSchemas();
  // A turn is both a kind of result and a part of others.
  const named: Record<string, z.ZodTypeAny> = {
    ...kinds,
    turn: turnSchema,
    ...briefs,
    ...LINES,
    manifest: manifestSchema,
    ...PARTS,
  };
  const names = new Map(Object.entries(named).map(([name, schema]) => [schema._def, name]));
  const convert = (own: string, schema: z.ZodTypeAny): JsonSchema => {
    const { $schema, ...converted } = zodToJsonSchema(schema, {
      $refStrategy: "none",
      override: (def) => {
        const name = names.get(def);
        return name === undefined || name === own ? ignoreOverride : { $ref: `#/definitions/${name}` };
      },
    });
    return JSON.parse(JSON.stringify(converted, own in briefs ? asExtensible : asPromised));
  };
  const definitions = Object.entries(named).map(([name, schema]) => [name, convert(name, schema)]);
  return { envelope: envelopeSchema(Object.keys({ ...kinds, ...briefs })), ...Object.fromEntries(definitions) };
}

/** The schemas that are published, each self-contained. */
export function publishedSchemas(verbs: Verb[]): Record<string, JsonSchema> {
  const definitions = outputDefinitions(verbs);
  const published = Object.keys(definitions).filter((name) => !(name in PARTS));
  return {
    ...Object.fromEntries(published.map((name) => [name, selfContained(name, definitions)])),
    config: { ...zodToJsonSchema(configSchema, { $refStrategy: "none" }), title: "config" },
  };
}

/** A JSON replacer that lets later versions add keys. */
function asExtensible(key: string, value: unknown): unknown {
  return key === "additionalProperties" && value === false ? undefined : value;
}

/** The same, with the promise that every key is always present. Only a brief result leaves keys out. */
function asPromised(key: string, value: unknown): unknown {
  const { type, properties } = Object(value) as JsonSchema;
  return type === "object" && properties
    ? { ...(value as object), required: Object.keys(properties) }
    : asExtensible(key, value);
}

function envelopeSchema(kinds: string[]): JsonSchema {
  const when = (condition: object, consequence: object): object => ({
    if: { properties: condition },
    // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword
    then: { properties: consequence },
  });
  const properties = {
    v: { const: VERSION },
    kind: { type: "string", description: "Names the shape of result." },
    ok: { type: "boolean" },
    result: { type: ["object", "null"] },
    error: { type: ["object", "null"] },
    warnings: { type: "array", items: { type: "string" } },
  };
  return {
    type: "object",
    properties,
    required: Object.keys(properties),
    allOf: [
      when({ ok: { const: true } }, { error: { type: "null" } }),
      when({ ok: { const: false } }, { error: { $ref: "#/definitions/failure" } }),
      when({ kind: { const: "error" } }, { ok: { const: false }, result: { type: "null" } }),
      ...kinds.map((kind) => when({ kind: { const: kind } }, { result: { $ref: `#/definitions/${kind}` } })),
    ],
  };
}

function selfContained(name: string, all: Record<string, JsonSchema>): JsonSchema {
  const needed = new Set([name]);
  for (const one of needed) {
    for (const [, other = ""] of JSON.stringify(all[one]).matchAll(/"#\/definitions\/(\w+)"/g)) needed.add(other);
  }
  const definitions = Object.entries(all).filter(([other]) => other !== name && needed.has(other));
  return {
    $schema: DIALECT,
    title: name,
    ...all[name],
    ...(definitions.length > 0 && { definitions: Object.fromEntries(definitions) }),
  };
}
