import { lstatSync, readFileSync, statSync } from "node:fs";
import { locate, parentOf } from "../../os/byte-paths.js";
import { ignoreErrors } from "../../os/ignore-errors.js";

export const RULES_FILE = ".gitignore";
/** git drops one carriage return from a line's end, and a rule may end in another. */
const LINE_END = "\r\n";
/** A last slash and trailing spaces. It tries a run of spaces only from its start, or a long one would take minutes. */
const PATTERN_END = /(\/|(?<! )) *$/;

export function isRulesFile(path: string): boolean {
  return `/${path}`.endsWith(`/${RULES_FILE}`);
}

/** The lines of a file of rules that git reads from outside the checkout, such as info/exclude. */
export function readRules(file: string): string {
  return ignoreErrors(() => (statSync(file).isFile() ? `${withoutBom(readFileSync(file, "latin1"))}\n` : "")) ?? "";
}

/**
 * Writes the rules of a checkout's .gitignore files as one list that applies from its top. A copy of that keeps
 * the rules as they are now, whatever becomes of those files. The last match wins, so the deeper files come later.
 */
export function flattenRules(top: string, files: string[]): string {
  const depth = (path: string): number => path.split("/").length;
  return [...new Set(files)]
    .sort((a, b) => depth(a) - depth(b))
    .flatMap((file) => linesOf(locate(top, file)).map((line) => rooted(parentOf(file), line) + LINE_END))
    .join("");
}

/** A line that matches just this byte path. */
export function ruleFor(path: string): string {
  return literal(path) + LINE_END;
}

/** A quick test of a name, which is true of all that this file of rules ignores, and of some others. */
export function roughMatcherOf(file: Buffer): (name: string) => boolean {
  const rules = linesOf(file).filter((line) => !line.startsWith("!"));
  const names = rules.map((line) => line.replace(PATTERN_END, "").replace(/^.*\//s, ""));
  const literals = names.map((name) => name.split(/\[(?:.*\]|.*)|[*?\\]/s));
  return (name) => literals.some((parts) => parts.every((part) => name.includes(part)));
}

/** No line can hold a line feed, so a range stands for it. */
function literal(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "[\t-\v]")}`;
}

/** Like git, it follows no link. */
function linesOf(file: Buffer): string[] {
  const text = ignoreErrors(() => (lstatSync(file).isFile() ? readFileSync(file, "latin1") : "")) ?? "";
  return withoutBom(text)
    .split(/\r?\n|\r$/)
    .filter((line) => !/^(#|!?\/? *$)/.test(line));
}

function rooted(folder: string, line: string): string {
  if (folder === "") return line;
  const [sign, pattern] = line.startsWith("!") ? ["!", line.slice(1)] : ["", line];
  // A slash before its end ties a pattern to its file's folder. Without one it matches at any depth below.
  const isTied = pattern.replace(PATTERN_END, "").includes("/");
  return `${sign}${literal(folder)}/${isTied ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}

function withoutBom(bytes: string): string {
  return bytes.replace(/^\xef\xbb\xbf/, "");
}
