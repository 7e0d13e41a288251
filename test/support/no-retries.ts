import type { Machine } from "./machine.js";

/** Has Claude, Codex and Gemini give a request up at its first failure. Left alone, they retry for up to three minutes. */
export function giveUpAtOnce({ env, exists, read, write }: Pick<Machine, "env" | "exists" | "read" | "write">) {
  env.CLAUDE_CODE_MAX_RETRIES = "0";
  // The file ends with the table of its model provider.
  const config = "../.codex/config.toml";
  if (exists(config)) write(config, `${read(config)}request_max_retries = 0\nstream_max_retries = 0\n`);
  const gemini = "../.gemini/settings.json";
  if (exists(gemini)) write(gemini, read(gemini).replace('"general":{', '"general":{"maxAttempts":1,'));
}
