import { isUtf8 } from "node:buffer";
import { parseJson } from "../../../os/json.js";
import { isCommonColumn } from "./header.js";
import { AS_LINES, COMMENT, type List, listError } from "./list.js";

/** A path in git's quotes: the whole line, or a part of a line of --name-status, status --short or grep. */
const GIT_QUOTED = /(?<=^|\t|^[A-Z?!]{1,2} {1,2}| -> )"((?:[^"\\\t]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})+)"(?=$|\t|:| -> )/g;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

export function readLines({ text, format, warn }: List): string[] {
  const all = text.split("\n").map((line) => line.trim());
  const lines = all.filter((line) => line !== "");
  if (format) return lines;
  const comment = all.findIndex((line) => COMMENT.test(line));
  if (comment !== -1)
    warn(`Line ${comment + 1} of the item list looks like a comment, but a list has none: it was taken as an item.`);
  if (isCommonColumn(lines[0] ?? ""))
    warn(`"${lines[0]}" was taken as an item. If it is a header, pass --items-format table.`);
  // As jq prints strings without -r.
  if (lines.every((line) => line.startsWith('"') && parseJson(line))) return lines.map((line) => JSON.parse(line));
  return all.flatMap((line, at) => (line === "" ? [] : withoutGitQuotes(line, at + 1)));
}

/** Git quotes a path only if it needs an escape, or in `status` if it has a space. */
function withoutGitQuotes(line: string, number: number): string {
  return line.replace(GIT_QUOTED, (quoted, inside: string) => {
    if (!inside.includes("\\")) return quoted;
    const unescaped = Buffer.from(inside)
      .toString("latin1")
      .replace(/\\(\d{3}|.)/g, (_, code: string) =>
        code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
      );
    const bytes = Buffer.from(unescaped, "latin1");
    if (isUtf8(bytes)) return bytes.toString();
    throw listError(`the path on line ${number} is not UTF-8`, `Rename that file. ${AS_LINES}`, number);
  });
}

/** As `find -print0` and `git ls-files -z` print names, which are kept as they are. */
export function readNulSeparated({ text, format = "lines" }: List): string[] {
  const names = text
    .replace(/\0\n$/, "")
    .split("\0")
    .filter((name) => name !== "");
  if (names.filter((name) => name.length === 1).length > Math.max(2, names.length * 0.6))
    throw listError("it looks like UTF-16 with no byte order mark", "Save it as UTF-8.");
  const isList = !text.includes("\n") || (/\0\n?$/.test(text) && (names.length > 1 || !names[0]?.includes("\n")));
  if (isList && format === "lines") return names;
  const line = text.slice(0, text.indexOf("\0")).split("\n").length;
  throw listError(`line ${line} has a NUL character`, "Take it out, or end every item with one.", line);
}
