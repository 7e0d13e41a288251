import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { MINIMUM_PROTOCOL, OPERATIONS } from "./operations.js";

/** The part of JSON Schema that herdr's schema and ours are written in. */
interface Shape {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  oneOf?: Shape[];
  anyOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
}

type Direction = "sends" | "reads";

export const apiSchema = z.object({
  protocol: z.number(),
  schemas: z.object({ request: z.record(z.unknown()), success_response: z.record(z.unknown()) }).passthrough(),
});

/** Compares `OPERATIONS` with the output of `herdr api schema`. Additions by herdr are not reported. */
export function findDrift(document: unknown): string[] {
  const api = apiSchema.safeParse(document).data;
  if (!api) return ["`herdr api schema --json` doesn't print the schema document that orcr knows."];
  const herdr = new Comparison(api);
  const requests = herdr.alternatives(api.schemas.request);
  const results = herdr.alternatives((api.schemas.success_response as Shape).properties?.result ?? {});
  const drift = Object.values(OPERATIONS).flatMap(({ method, params, resultType, result }) => {
    const taken = requests.find((shape) => shape.properties?.method?.const === method)?.properties?.params;
    const given = results.find((shape) => tagOf(shape) === resultType);
    return [
      ...(taken ? herdr.compare("sends", `${method} params`, shapeOf(params), taken) : [`${method} is gone.`]),
      ...(given ? herdr.compare("reads", resultType, shapeOf(result), given) : [`The result ${resultType} is gone.`]),
    ];
  });
  if (api.protocol < MINIMUM_PROTOCOL) drift.unshift(`Protocol ${api.protocol} is older than ${MINIMUM_PROTOCOL}.`);
  return [...new Set(drift)];
}

class Comparison {
  constructor(private readonly document: object) {}

  /** The shapes that a value may have, each of one type, with references followed. */
  alternatives(shape: Shape): Shape[] {
    if (shape.$ref) return this.alternatives(this.resolve(shape.$ref));
    const union = shape.oneOf ?? shape.anyOf;
    if (union) return union.flatMap((member) => this.alternatives(member));
    return [shape.type].flat().map((type) => ({ ...shape, type: type === "integer" ? "number" : type }));
  }

  /** Each shape that one side may produce must be one that the other side takes. */
  compare(direction: Direction, path: string, ours: Shape, theirs: Shape): string[] {
    const [own, other] = [this.alternatives(ours), this.alternatives(theirs)];
    const [produced, taken] = direction === "sends" ? [own, other] : [other, own];
    return produced.flatMap((shape) => {
      const match = taken.find((candidate) => takes(candidate, shape));
      if (match && direction === "sends") return this.compareParts(direction, path, shape, match);
      if (match) return this.compareParts(direction, path, match, shape);
      const what = tagOf(shape) ?? shape.const ?? shape.type;
      return direction === "sends" ? `${path} no longer takes ${what}.` : `${path} may now be ${what}.`;
    });
  }

  private compareParts(direction: Direction, path: string, ours: Shape, theirs: Shape): string[] {
    if (ours.items) return this.compare(direction, `${path}[]`, ours.items, theirs.items ?? {});
    const fields = Object.entries(ours.properties ?? {}).flatMap(([name, shape]) => {
      const counterpart = theirs.properties?.[name];
      return counterpart ? this.compare(direction, `${path}.${name}`, shape, counterpart) : `${path}.${name} is gone.`;
    });
    const [needing, giving] = direction === "sends" ? [theirs, ours] : [ours, theirs];
    const unmet = (needing.required ?? []).filter(
      (name) => theirs.properties?.[name] && !giving.required?.includes(name),
    );
    return [
      ...fields,
      ...unmet.map((name) => `${path}.${name} is now ${direction === "sends" ? "required" : "optional"}.`),
    ];
  }

  private resolve(reference: string): Shape {
    let node: unknown = this.document;
    for (const key of reference.split("/").slice(1)) node = (node as Record<string, unknown> | undefined)?.[key];
    return node ?? {};
  }
}

function takes(receiver: Shape, shape: Shape): boolean {
  const values = receiver.const === undefined ? receiver.enum : [receiver.const];
  const tag = tagOf(receiver);
  return receiver.type === shape.type && (!tag || tag === tagOf(shape)) && (!values || values.includes(shape.const));
}

function tagOf(shape: Shape): unknown {
  return shape.properties?.type?.const;
}

function shapeOf(schema: z.ZodTypeAny): Shape {
  const shape: object = zodToJsonSchema(schema, { $refStrategy: "none" });
  return shape;
}
