import { z } from "zod/v3";
import { word } from "../../contract/zod.js";
import { isObject } from "../../os/json/json.js";

// One server's keys, as Claude Code, Codex, Gemini, VS Code, Cursor, Cline and their like write them.

const ALIASES = new Map(
  Object.entries({
    type: "transport transportType",
    url: "serverUrl httpUrl",
    env: "environment",
    cwd: "workingDirectory working_directory",
    headers: "http_headers",
    enabledTools: "enabled_tools includeTools allowedTools tools",
    disabledTools: "disabled_tools excludeTools",
  }).flatMap(([key, others]) => others.split(" ").map((other) => [other, key])),
);
const COMMENT = /^([_$#]|\/\/|x-|(comments?|notes?|description)$)/;
/** Keys that describe a server, tune a client or grant approval. Ignoring them gives an agent no more access. */
const HARMLESS = new RegExp(
  "timeout|(?<!thro)ttl|retr(y|ies)|restart|^(id|name|(display|server)_?name|label|title|version|author|license|homepage|repository|" +
    "docs|documentation|icons?|icon_?path|tags|category|meta(data)?|gallery|source|dev|debug|watch_?paths|priority|" +
    "required|lifecycle|lazy|always_?load|defer_?loading|direct_?tools|auto_?approve|always_?allow|trust|oauth(_resource)?|auth)$",
  "i",
);
const SWITCHES = { disabled: true, enabled: false, autoStart: false, isActive: false };

/** A port or a switch is often written without quotes. */
const setting = z.preprocess((value) => (["number", "boolean"].includes(typeof value) ? String(value) : value), word);
const toolNames = z.array(word.min(1)).optional();

export const entrySchema = z
  .object({
    type: z.enum(["stdio", "local", "http", "streamable-http", "streamable_http", "streamableHttp", "remote", "sse"]),
    command: z.union([word, z.array(setting).nonempty()]),
    args: z.array(setting),
    env: z.record(setting),
    envFile: word,
    env_vars: z.array(z.string().regex(/^\w+$/)),
    cwd: word,
    url: word,
    headers: z.record(setting),
    headersHelper: word,
    bearer_token_env_var: z.string().regex(/^\w+$/),
    env_http_headers: z.record(z.string().regex(/^\w+$/)),
    enabledTools: toolNames,
    disabledTools: toolNames,
    ...Object.fromEntries(Object.keys(SWITCHES).map((key) => [key, z.boolean()])),
  })
  .partial()
  .strict();

export type Entry = z.output<typeof entrySchema>;

export function isComment(key: string): boolean {
  return COMMENT.test(key);
}

/** The key that turns the server off, if one does. */
export function turnedOffBy(given: unknown): string | undefined {
  return Object.entries(SWITCHES).find(([key, off]) => isObject(given) && given[key] === off)?.[0];
}

/** The entry under orcr's names for its keys, and the keys that were ignored. An unknown key stays, to be refused. */
export function normalizeKeys(given: unknown): { known: unknown; ignored: string[] } {
  if (!isObject(given)) return { known: given, ignored: [] };
  const entries = Object.entries(given).filter(([key, value]) => !isComment(key) && value !== null);
  const known = new Map(entries.filter(([key]) => !HARMLESS.test(key)));
  for (const [key, value] of [...known]) {
    const ours = ALIASES.get(key);
    if (ours === undefined || (known.has(ours) && known.get(ours) !== value)) continue;
    known.delete(key);
    known.set(ours, value);
  }
  return { known: Object.fromEntries(known), ignored: entries.flatMap(([key]) => (HARMLESS.test(key) ? key : [])) };
}
