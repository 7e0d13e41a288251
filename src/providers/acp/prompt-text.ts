import type { Message } from "../session.js";

/** Agents trim a prompt and run it as a command if it then starts with one of these. The protocol has no escape. */
const COMMAND = /^\s*[/$]/;
/** A zero-width space, which trimming leaves in place. */
const GUARD = "\u200b";

export function guardPrompt({ text, raw }: Message): string {
  return !raw && COMMAND.test(text) ? GUARD + text : text;
}

export function unguardPrompt(text: string): string {
  return text.startsWith(GUARD) && COMMAND.test(text.slice(1)) ? text.slice(1) : text;
}
