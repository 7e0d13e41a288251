import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod/v3";
import { messageOf, OrcrError, systemCode } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { isLink, realPathOf, writePrivateFile } from "../os/files.js";
import type { Home } from "../os/home.js";
import { isObject, parseJson } from "../os/json/json.js";
import { withResourceLock } from "../os/locks/resource-lock.js";
import { withoutValue, withValue } from "./jsonc-edit.js";
import { refusal, requireKnown } from "./layers.js";
import { findInProject, isHome } from "./load.js";
import { type ConfigLayer, checkConfig, parseConfig, problemsIn, readConfigText } from "./parse.js";
import { configSchema, schemaAt, splitKey, valueAt } from "./schema.js";

export interface ConfigTarget {
  layer: ConfigLayer;
  file: string;
}

/** The project's config file that applies in `cwd`. If there is none, the path for a new one in `cwd`. */
export function projectTarget(home: Home, cwd: string): ConfigTarget {
  const file = findInProject("config.json", cwd, home) ?? join(cwd, ".orcr", "config.json");
  const refuse = (reason: string, hint: string): OrcrError =>
    new OrcrError("invalid_input", `Can't edit ${file} as a project's config: ${reason}.`, { hint });
  if (isHome(dirname(file), home))
    throw refuse("its folder is an ORCR_HOME", "cd to the project, or leave out --project.");
  // A link that came with a clone could lead to any file of the user's.
  if ([file, dirname(file)].some(isLink)) throw refuse("it is reached through a link", "Edit it by hand.");
  return { layer: "project", file };
}

/** Returns the file's values from before the edit. */
export function setKey(target: ConfigTarget, key: string, given: unknown): Promise<unknown> {
  const path = splitKey(key);
  requireKnown(path);
  const value = typeof given === "string" ? readValue(given, schemaAt(configSchema, path) as z.ZodTypeAny) : given;
  return edit(target, key, (text) => withValue(text, path, value));
}

/** A key that the schema doesn't know can be removed too, so that a typo can be fixed. */
export function unsetKey(target: ConfigTarget, key: string): Promise<unknown> {
  const path = splitKey(key);
  return edit(target, key, (text, values) => {
    if (valueAt(values, [key]) !== undefined) return withoutValue(text, [key]);
    if (valueAt(values, path) === undefined) requireKnown(path);
    return withoutValue(text, path);
  });
}

/** Reads the text as JSON if the key takes that, else as a string: `5` is a number for max_live, a name for a model. */
function readValue(text: string, schema: z.ZodTypeAny): unknown {
  const json = parseJson(text);
  if (json === undefined) return text;
  const structured = typeof json === "object" && json !== null && !(schema instanceof z.ZodString);
  return structured || schema.safeParse(json).success || !schema.safeParse(text).success ? json : text;
}

/** Refuses an edit that adds an error. Errors at other keys may stay, so that they can be fixed one at a time. */
async function edit(
  { layer, file }: ConfigTarget,
  key: string,
  change: (text: string, values: unknown) => string,
): Promise<unknown> {
  const draft = async (): Promise<{ before: unknown; text: string | null }> => {
    const old = existsSync(file) ? await readConfigText(file) : "";
    const before = parseConfig(old, file);
    if (!isObject(before)) checkConfig(before, file, layer);
    const text = change(old, before);
    const known = problemsIn(before, layer).map((problem) => problem.key);
    const added = problemsIn(parseConfig(text, file), layer).find(
      (problem) => !known.includes(problem.key) || `${problem.key}.`.startsWith(`${key}.`),
    );
    if (added) throw refusal(added);
    if (Buffer.byteLength(text) > LIMITS.settings_file_bytes)
      throw refusal({ key, what: `the file would be over ${LIMITS.settings_file_bytes} bytes`, hint: "Shorten it." });
    return { before, text: text === old ? null : text };
  };
  // Try the edit without the lock first, so that one which is refused creates no folder or lock file.
  const first = await draft();
  if (first.text === null) return first.before;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: layer === "user" ? 0o700 : undefined });
    return await withResourceLock(file, async () => {
      const { before, text } = await draft();
      if (text !== null) save(file, text, layer);
      return before;
    });
  } catch (thrown) {
    if (systemCode(thrown) === undefined) throw thrown;
    throw new OrcrError("config_invalid", `Can't write ${file}: ${messageOf(thrown)}`, {
      hint: "Make it and its folder writable, on a disk with free space.",
      details: { file },
    });
  }
}

/** Keeps the file's mode, and writes through a link, such as a dotfile manager makes. */
function save(file: string, text: string, layer: ConfigLayer): void {
  if (existsSync(file)) writePrivateFile(realPathOf(file), text, statSync(file).mode & 0o777);
  else writePrivateFile(file, text, layer === "user" ? 0o600 : 0o666);
}
