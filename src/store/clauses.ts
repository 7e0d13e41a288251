import type { PathFilter } from "../contract/pattern.js";
import type { Parameter } from "./database.js";

/** After a column: whether it is in a list, which is bound as JSON. */
export const IN_LIST = "IN (SELECT value FROM json_each(?))";

/** The bounds of `column >= ? AND column < ?` that select all that starts with `prefix`, by an index. */
export function startingWith(prefix: string): [from: string, before: string] {
  return [prefix, `${prefix}\x7f`];
}

/** The last segment of `path`. SQLite uses the indexes on it only for these very words. */
const NAME = "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)";

/** A WHERE clause of the conditions that a filter asks for. */
export class Conditions {
  readonly parameters: Parameter[] = [];
  clause = "1";

  and(clause: string, ...parameters: Parameter[]): void {
    this.clause += ` AND ${clause}`;
    this.parameters.push(...parameters);
  }

  andPath({ prefix, name, glob }: PathFilter): this {
    if (prefix !== "") this.and("path >= ? AND path < ?", ...startingWith(prefix));
    if (name !== undefined) this.and(`${NAME} = ?`, name);
    if (glob !== undefined) this.and("+path GLOB ?", glob);
    return this;
  }
}
