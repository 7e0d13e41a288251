import { LIMITS } from "./limits.js";

export function clip(text: string, max: number = LIMITS.event_text_chars): string {
  if (text.length <= max) return text;
  // Half a surrogate pair is not text, and jq refuses it.
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The end of a text. It never starts with half a surrogate pair, or half a word, which may be half a secret. */
export function tailOf(text: string, max: number): string {
  if (text.length <= max) return text;
  return text
    .slice(-max)
    .replace(/^\S{1,200}(?=\s)/, "")
    .replace(/^[\udc00-\udfff]/, "");
}

/** Cuts a text into pieces of about `size`, never within a surrogate pair. */
export function* piecesOf(text: string, size = 2 ** 16): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = start + size + Number((text.codePointAt(start + size - 1) ?? 0) > 0xffff);
    yield text.slice(start, end);
    start = end;
  }
}

/** The value itself if it is small, else the start of its JSON. */
export function clipJson(value: unknown): unknown {
  const json = JSON.stringify(value ?? null);
  return json.length <= LIMITS.event_text_chars ? (value ?? null) : clip(json);
}

/** One line that is safe on a terminal: no control character in an agent's text can act as an escape code. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  return text.replace(/[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+/g, " ");
}

/** Text that is safe on a terminal. Its lines and tabs stay, and any other control character is spelled out, as in ^[. */
export function spelledOut(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it replaces
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** The same for text to be read, in which a CRLF is only the end of a line. */
export function printableLines(text: string): string {
  return spelledOut(text.replaceAll("\r\n", "\n"));
}

export function firstSentence(text: string): string {
  return text.replace(/\. .*/, ".");
}
