// JSON whose numbers keep their digits. Node 20 has neither `JSON.rawJSON` nor a reviver that sees the source.

/** Matches what may not fit a double. Any number with fewer digits and a shorter exponent does. */
export const LONG_NUMBER = /[\d.]{16}|\de[+-]?\d{3}/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** A long number passes through `JSON` as a string with this prefix, which is random so that no input has it. */
const MARK = `long-number-${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** A number that a double would change, as it was written. */
export class LongNumber {
  constructor(readonly digits: string) {}

  toJSON(): string {
    return MARK + this.digits;
  }
}

export function parseExact(json: string, revive = (digits: string): unknown => new LongNumber(digits)): unknown {
  if (!LONG_NUMBER.test(json)) return JSON.parse(json);
  const isLong = (token: string): boolean => token[0] !== '"' && LONG_NUMBER.test(token) && `${+token}` !== token;
  const marked = json.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? revive(value.slice(MARK.length)) : value,
  );
}

export function stringifyExact(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(MARKED, "$1");
}
