import { readOwnFile } from "../files.js";
import { ignoreErrors } from "../ignore-errors.js";

/** Gives undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  // A missing file is read as "", and an exception for each would be slow.
  return text === "" ? undefined : ignoreErrors(() => JSON.parse(text));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a JSON file that a program wrote. Undefined if it is not there, or not whole. */
export function readJsonFile(path: string): unknown {
  return parseJson(readOwnFile(path) ?? "");
}

/** JSON that nests much deeper can be parsed, but not written out again. */
export const WRITABLE_DEPTH = 1000;

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
