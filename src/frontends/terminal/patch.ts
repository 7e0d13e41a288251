import type { Piece, Style } from "../../contract/styled-text.js";

const STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", "\\": "dim" };

/** The lines of a patch, without the data of its binary files. */
export function patchLines(patch: string): Piece[] {
  const lines: Piece[] = [];
  let within: "header" | "hunk" | "binary" = "header";
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    if (line.startsWith("diff --git ")) {
      within = "header";
      lines.push([line, "bold"]);
    } else if (line === "GIT binary patch") {
      within = "binary";
      lines.push(["Binary file", "dim"]);
    } else if (within === "hunk" || (within === "header" && line.startsWith("@@"))) {
      within = "hunk";
      lines.push([line, STYLES[line.charAt(0)]]);
    } else if (within === "header" && !/^(index|---|\+\+\+) /.test(line)) lines.push([line, "dim"]);
  }
  return lines;
}
