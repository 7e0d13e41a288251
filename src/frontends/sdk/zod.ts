import type { ZodTypeAny } from "zod/v3";
import type { $ZodType } from "zod/v4/core";
import { type Failure, failure, messageOf, OrcrError } from "../../contract/errors.js";
import type { Turn } from "../../contract/turn.js";
import type { ZodSchema } from "./api.js";

// The caller's zod is not orcr's copy, and may be of either version, so nothing here relies on its classes.

export function isZodSchema(value: unknown): value is ZodSchema<unknown> {
  return typeof Reflect.get(Object(value), "parseAsync") === "function";
}

/** Describes what the schema takes, before any default or transform, since that is what the agent must write. */
export async function toJsonSchema(schema: object): Promise<object> {
  try {
    return "_zod" in schema ? await fromVersion4(schema as $ZodType) : await fromVersion3(schema as ZodTypeAny);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `The zod schema has no JSON Schema: ${messageOf(thrown)}`, {
      hint: "Use only what JSON can hold. A date, say, is a string with a transform.",
    });
  }
}

/** Replaces a valid output with what the schema parses it to. Fails if a refinement, which JSON Schema lacks, objects. */
export async function parseOutput(turn: Turn, schema: ZodSchema<unknown>): Promise<Failure | null> {
  if (turn.semantic_outcome !== "validated") return null;
  try {
    turn.output = await schema.parseAsync(turn.output);
    return null;
  } catch (thrown) {
    Object.assign(turn, { output: null, semantic_outcome: "rejected" });
    return failure("output_invalid", `The zod schema refused the answer of ${turn.agent.path}: ${problemsIn(thrown)}`, {
      hint: "The agent can't see a refinement. State it in the prompt, or send this message back with resume().",
    });
  }
}

async function fromVersion3(schema: ZodTypeAny): Promise<object> {
  const { zodToJsonSchema } = await import("zod-to-json-schema");
  return zodToJsonSchema(schema, { pipeStrategy: "input" });
}

async function fromVersion4(schema: $ZodType): Promise<object> {
  const { toJSONSchema } = await import("zod/v4/core");
  const converted = toJSONSchema(schema, {
    io: "input",
    // zod would drop other keys anyway, and only a closed object can be enforced by every provider.
    override({ jsonSchema }) {
      if (jsonSchema.type === "object" && jsonSchema.properties) jsonSchema.additionalProperties ??= false;
    },
  });
  return { ...converted };
}

function problemsIn(thrown: unknown): string {
  const { issues } = Object(thrown) as { issues?: { path: PropertyKey[]; message: string }[] };
  return (
    issues?.map(({ path, message }) => `${["answer", ...path].join("/")}: ${message}`).join(", ") ?? messageOf(thrown)
  );
}
