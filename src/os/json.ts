import { readOwnFile } from "./files.js";

/** Gives undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a JSON file that a program wrote. Undefined if it is not there, or not whole. */
export function readJsonFile(path: string): unknown {
  return parseJson(readOwnFile(path) ?? "");
}
