import { LIMITS } from "./limits.js";

export function clip(text: string, max: number = LIMITS.event_text_chars): string {
  if (text.length <= max) return text;
  // Half a surrogate pair is not text, and jq refuses it.
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The value itself if it is small, else the start of its JSON. */
export function clipJson(value: unknown): unknown {
  const json = JSON.stringify(value ?? null);
  return json.length <= LIMITS.event_text_chars ? (value ?? null) : clip(json);
}
