import type { Installation } from "../../shared/provider.js";
import type { Overrides } from "./overrides.js";

/** Overrides of config.toml as arguments. They last only as long as the process. */
export function configFlags(overrides: Overrides): string[] {
  return Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);
}

export function withOverrides({ command, cwd, env }: Installation, overrides: Overrides): Installation {
  return { command: [...command, ...configFlags(overrides)], cwd, env };
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  // JSON's scalars are TOML's, except that TOML wants DEL escaped.
  if (typeof value !== "object" || value === null) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value).map(([key, inner]) => `${inlineToml(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(",")}}`;
}
