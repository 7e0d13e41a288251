import { piecesOf } from "../../contract/clip.js";

// JSON whose numbers keep their digits. Node 20 has neither `JSON.rawJSON` nor a reviver that sees the source.

/** Matches what may not fit a double. Any number with fewer digits and a shorter exponent does. */
export const LONG_NUMBER = /[\d.]{16}|\de[+-]?\d{3}/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** A long number passes through `JSON` as a string with this prefix, which is random so that no input has it. */
const MARK = `long-number-${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** A text this long is kept out of `JSON`, which would copy it twice. In its place is this prefix and its number. */
const LONG_TEXT_CHARS = 2 ** 16;
const TEXT_MARK = `long-text-${MARK}`;

/** A number that a double would change, as it was written. */
export class LongNumber {
  constructor(readonly digits: string) {}

  toJSON(): string {
    return MARK + this.digits;
  }
}

export function parseExact(json: string): unknown {
  if (!LONG_NUMBER.test(json)) return JSON.parse(json);
  const isLong = (token: string): boolean => token[0] !== '"' && LONG_NUMBER.test(token) && `${+token}` !== token;
  const marked = json.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? new LongNumber(value.slice(MARK.length)) : value,
  );
}

export function stringifyExact(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(MARKED, "$1");
}

/** What `stringifyExact` gives and a line end, in pieces, so that no long text is ever copied whole. */
export function* exactLine(value: unknown, indent?: number): Generator<string> {
  const { json, texts } = withoutLongTexts(value, indent);
  const parts = `${json.replace(MARKED, "$1")}\n`.split(new RegExp(`${TEXT_MARK}\\d+`));
  for (const [at, part] of parts.entries()) {
    yield part;
    for (const piece of piecesOf(texts[at] ?? "")) yield JSON.stringify(piece).slice(1, -1);
  }
}

/** The value as it would be read back from its JSON, with `revive` making each long number. */
export function copyExact(value: unknown, revive: (digits: string) => unknown): unknown {
  const { json, texts } = withoutLongTexts(value);
  return JSON.parse(json, (_key, part: unknown) => {
    if (typeof part !== "string") return part;
    if (part.startsWith(TEXT_MARK)) return texts[Number(part.slice(TEXT_MARK.length))];
    return part.startsWith(MARK) ? revive(part.slice(MARK.length)) : part;
  });
}

function withoutLongTexts(value: unknown, indent?: number): { json: string; texts: string[] } {
  const texts: string[] = [];
  const setAside = (_key: string, part: unknown): unknown =>
    typeof part === "string" && part.length > LONG_TEXT_CHARS && !part.startsWith(MARK)
      ? TEXT_MARK + (texts.push(part) - 1)
      : part;
  return { json: JSON.stringify(value, setAside, indent), texts };
}
