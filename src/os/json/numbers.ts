import { type JSONPath, visit } from "jsonc-parser";
import { compareNumber, splitNumber } from "lossless-json";

export interface WrittenNumber {
  digits: string;
  path: JSONPath;
}

/** The numbers in a JSON text that `picks` accepts, as they are written there. */
export function findNumbers(json: string, picks: (digits: string) => boolean): WrittenNumber[] {
  const found: WrittenNumber[] = [];
  visit(json, {
    onLiteralValue(value, offset, length, _line, _column, path) {
      const digits = json.slice(offset, offset + length);
      if (typeof value === "number" && picks(digits)) found.push({ digits, path: path() });
    },
  });
  return found;
}

/** Whether a number would have another value once it is parsed and printed again. */
export function wouldChange(digits: string): boolean {
  const parsed = Number(digits);
  return !Number.isFinite(parsed) || compareNumber(digits, String(parsed)) !== 0;
}

export function isWhole(written: string): boolean {
  const { digits, exponent } = splitNumber(written);
  return exponent >= digits.length - 1;
}

/** Compares decimal digits, since in binary 19.99 is not a multiple of 0.01. */
export function isMultiple(value: number | string, divisor: number): boolean {
  const [a, b] = [decimal(value), decimal(divisor)];
  const least = Math.min(a.scale, b.scale);
  return (a.units * 10n ** BigInt(a.scale - least)) % (b.units * 10n ** BigInt(b.scale - least)) === 0n;
}

function decimal(value: number | string): { units: bigint; scale: number } {
  const { digits, exponent } = splitNumber(String(value));
  return { units: BigInt(digits), scale: exponent - digits.length + 1 };
}
