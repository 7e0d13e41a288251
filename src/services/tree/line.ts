import { printable } from "../../contract/clip.js";

export type Style = "plain" | "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

/** Any text, an agent's too. How it looks is kept apart from it, so none of it is ever taken for an escape code. */
export type Piece = [text: string, style?: Style];
export type Line = Piece[];

export function plainText(line: Line): string {
  return line.map(([text]) => printable(text)).join("");
}
