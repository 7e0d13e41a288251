import picomatch from "picomatch";
import { checkPattern, nameOf } from "./path.js";

/** What is true of every path that a pattern matches. The store narrows its search by these. */
export interface PathFilter {
  prefix: string;
  /** Its last segment. */
  name?: string;
  /** In this one `*` stands for anything, slashes included. */
  glob?: string;
}

interface PathPattern extends PathFilter {
  glob: string;
  matches(path: string): boolean;
}

/** In an absolute pattern `*` stands for one segment or a part of one, and `**` for any number, none included. */
export function compilePattern(pattern: string): PathPattern {
  checkPattern(pattern);
  // With a slash after both, "a/*/**" takes "a/b" too.
  const matches = picomatch(pattern.endsWith("**") ? pattern : `${pattern}/`, { strictSlashes: true });
  const last = nameOf(pattern);
  return {
    prefix: pattern.replace(/\/?\*.*/, ""),
    name: last.includes("*") ? undefined : last,
    glob: pattern.replace(/\/?\*\*\/?/g, "*"),
    matches: (path) => matches(`${path}/`),
  };
}
