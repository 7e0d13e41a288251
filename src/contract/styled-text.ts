import { printable } from "./clip.js";

export type Style = "plain" | "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

/** A run of text and its style. The style is separate, so that an agent's text is never taken for an escape code. */
export type Piece = [text: string, style?: Style];
export type Line = Piece[];

export function plainText(line: Line): string {
  return line.map(([text]) => printable(text)).join("");
}

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

/** In its largest whole unit, such as 42s or 3h. */
export function age(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ["s", 1000];
  return `${Math.floor(Math.max(ms, 0) / size)}${unit}`;
}

/** Neither an unknown cost nor a tiny one is shown as $0.00. */
export function dollars(usd: number | null): string {
  if (usd === null) return "-";
  if (usd > 0 && usd < 0.005) return "<$0.01";
  return `$${usd.toFixed(usd < 999.995 ? 2 : 0)}`;
}

export interface LineCounts {
  additions: number;
  deletions: number;
}

/** Such as +12 -3. */
export function linesChanged({ additions, deletions }: LineCounts, write: (count: number) => string = String): Line {
  return [[`+${write(additions)}`, "green"], [" "], [`-${write(deletions)}`, "red"]];
}

/** In its largest whole unit, such as 999 or 12k. */
export function roughly(count: number): string {
  if (count < 1000) return String(count);
  return count < 1_000_000 ? `${Math.floor(count / 1000)}k` : `${Math.floor(count / 1_000_000)}M`;
}

/** In this machine's zone, such as 2026-12-27 03:00. */
export function clockTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** For reading, not for a shell. */
export function commandLine(words: string[]): string {
  return words.map((word) => (/^\S+$/.test(word) ? word : `'${word}'`)).join(" ");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
