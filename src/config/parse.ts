import type { z } from "zod/v3";
import { OrcrError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { choiceHint } from "../contract/suggest.js";
import { describeIssue } from "../contract/zod.js";
import { isNullDevice, isSpecialFile } from "../os/files.js";
import { findRepeatedKey, parseJsonc } from "../os/json/jsonc.js";
import { readTextFile } from "../os/text.js";
import { type ConfigFile, configSchema, keysAt, projectConfigSchema } from "./schema.js";

export type ConfigLayer = "user" | "project";

export interface Problem {
  key: string;
  what: string;
  hint: string;
}

export async function readConfig(file: string, layer: ConfigLayer): Promise<ConfigFile> {
  return checkConfig(parseConfig(await readConfigText(file), file), file, layer);
}

export async function readConfigText(file: string): Promise<string> {
  // A clone can bring a link to stdin or a terminal, which a read would wait on.
  if (isSpecialFile(file) && !isNullDevice(file)) {
    throw invalid(file, { key: "", what: "it is not a regular file", hint: "Replace it with a file, or delete it." });
  }
  return readTextFile(file, { name: file, code: "config_invalid", maxBytes: LIMITS.settings_file_bytes });
}

/** The file's value as it is written, not yet checked against the schema. */
export function parseConfig(text: string, file: string): unknown {
  const value = parseJsonc(text, { name: file, code: "config_invalid" });
  const key = findRepeatedKey(text)?.join(".");
  if (key !== undefined) throw invalid(file, { key, what: "it is given twice", hint: "Keep one of them." });
  return value === undefined ? {} : value;
}

/** Throws `config_invalid`, naming the file, the key and what was expected. */
export function checkConfig(value: unknown, file: string, layer: ConfigLayer): ConfigFile {
  const parsed = schemaOf(layer).safeParse(value);
  if (parsed.success) return parsed.data;
  throw invalid(file, problemsIn(value, layer)[0] as Problem);
}

export function problemsIn(value: unknown, layer: ConfigLayer): Problem[] {
  return (schemaOf(layer).safeParse(value).error?.issues ?? []).flatMap((issue) => {
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => unknownKey(issue.path.map(String), key, layer));
    const isCommandLine = issue.path[0] === "hooks" && issue.path.length === 2;
    const hint = isCommandLine
      ? `No shell reads it. Give a JSON list, such as '["notify-send", "orcr"]' or '["sh", "-c", "COMMAND"]'.`
      : "`orcr contract --schema config` describes every key, and `orcr config set KEY VALUE` sets one.";
    return { key: issue.path.join("."), what: describeIssue(issue), hint };
  });
}

export function unknownKey(path: string[], name: string, layer: ConfigLayer): Problem {
  const key = [...path, name].join(".");
  if (layer === "project" && Object.hasOwn(configSchema.shape, key)) {
    return { key, what: "a project's config can't set this", hint: "It belongs in $ORCR_HOME/config.json." };
  }
  const known = keysAt(schemaOf(layer), path);
  if (known.length === 0) return { key, what: `${path.join(".")} has no keys below it`, hint: "Name it as a whole." };
  return { key, what: `unknown key; expected one of ${known.join(", ")}`, hint: choiceHint(name, known) };
}

function schemaOf(layer: ConfigLayer): z.ZodType<ConfigFile, z.ZodTypeDef, unknown> {
  return layer === "user" ? configSchema : projectConfigSchema;
}

function invalid(file: string, { key, what, hint }: Problem): OrcrError {
  return new OrcrError("config_invalid", `${file}: ${key || "the file"}: ${what}.`, { hint, details: { file, key } });
}
