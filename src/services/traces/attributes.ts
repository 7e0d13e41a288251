import type { Attributes } from "../../contract/span.js";

export function known(attributes: Record<string, Attributes[string] | null | undefined>): Attributes {
  return Object.fromEntries(
    Object.entries(attributes).filter((entry): entry is [string, Attributes[string]] => (entry[1] ?? null) !== null),
  );
}
