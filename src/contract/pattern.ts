import picomatch from "picomatch";
import { checkPattern } from "./path.js";

interface PathPattern {
  /** Every match starts with this, which lets the store use its index. */
  prefix: string;
  matches(path: string): boolean;
}

/** In an absolute pattern `*` stands for one segment or a part of one, and `**` for any number, none included. */
export function compilePattern(pattern: string): PathPattern {
  checkPattern(pattern);
  // With a slash after both, "a/*/**" takes "a/b" too.
  const matches = picomatch(pattern.endsWith("**") ? pattern : `${pattern}/`, { strictSlashes: true });
  return { prefix: pattern.replace(/\/?\*.*/, ""), matches: (path) => matches(`${path}/`) };
}
