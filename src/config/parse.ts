import { z } from "zod/v3";
import { OrcrError } from "../contract/errors.js";
import { describeIssue, unwrap } from "../contract/issues.js";
import { choiceHint } from "../contract/suggest.js";
import { readJsoncFile } from "../os/jsonc.js";
import { type ConfigFile, configSchema, projectConfigSchema } from "./schema.js";

export type ConfigLayer = "user" | "project";

export async function readConfig(file: string, layer: ConfigLayer): Promise<ConfigFile> {
  const value = await readJsoncFile(file, { name: file, code: "config_invalid" });
  return checkConfig(value === undefined ? {} : value, file, layer);
}

/** Throws `config_invalid`, naming the file, the key and what was expected. */
export function checkConfig(value: unknown, file: string, layer: ConfigLayer): ConfigFile {
  const schema = layer === "user" ? configSchema : projectConfigSchema;
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0] as z.ZodIssue;
  const invalid = (key: string, problem: string, hint: string): OrcrError =>
    new OrcrError("config_invalid", `${file}: ${key || "the file"}: ${problem}.`, { hint, details: { file, key } });

  if (issue.code !== "unrecognized_keys") {
    const hint = "Mend it in that file. `orcr contract --schema config` describes every key.";
    throw invalid(issue.path.join("."), describeIssue(issue), hint);
  }
  const unknown = issue.keys[0] ?? "";
  const key = [...issue.path, unknown].join(".");
  if (layer === "project" && Object.hasOwn(configSchema.shape, key)) {
    throw invalid(key, "a project's config can't set this", "Move it to $ORCR_HOME/config.json.");
  }
  const known = keysAt(schema, issue.path);
  throw invalid(key, `unknown key; expected one of ${known.join(", ")}`, choiceHint(unknown, known));
}

function keysAt(schema: z.ZodTypeAny, [first, ...rest]: (string | number)[]): string[] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodRecord) return keysAt(inner.valueSchema, rest);
  const { shape } = inner as z.AnyZodObject;
  return first === undefined ? Object.keys(shape) : keysAt(shape[first], rest);
}
