import type { PaneSupport } from "../../providers/shared/provider.js";

/** The largest paste that every host and every TUI takes whole. */
const MAX_PANE_PROMPT_BYTES = 256 * 2 ** 10;

/** A TUI would read these as keys, or drop them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the point.
export const CONTROL_CHARACTERS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/;

/** Why the text would not reach the model unchanged if it were pasted into a TUI. Null if it would. */
export function pasteProblem(text: string, { alters }: PaneSupport): string | null {
  if (Buffer.byteLength(text) > MAX_PANE_PROMPT_BYTES) return `over ${MAX_PANE_PROMPT_BYTES} bytes`;
  if (CONTROL_CHARACTERS.test(text)) return "control characters";
  return alters?.pattern.test(text) ? alters.name : null;
}
