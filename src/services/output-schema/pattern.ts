import { messageOf } from "../../contract/errors.js";

interface Pattern {
  test(text: string): boolean;
}

const ANCHORS: Record<string, string> = { A: "(?<![^])", Z: "(?![^])", z: "(?![^])" };

/** A generator copies a pattern from its own language. It is read as JavaScript's, or else as Go's and Rust's. */
export async function compilePattern(pattern: string): Promise<Pattern> {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  try {
    return new RegExp(inJavaScript(pattern.slice(prefix.length)), `${flags}u`);
  } catch (thrown) {
    const { RE2JS } = await import("re2js");
    try {
      const compiled = RE2JS.compile(pattern);
      return { test: (text) => compiled.matcher(text).find() };
    } catch {
      throw new Error(messageOf(thrown));
    }
  }
}

/** Respells what JavaScript's Unicode mode refuses: needless escapes, and Python's anchors and named groups. */
export function inJavaScript(pattern: string): string {
  // The validator joins the patterns of an object's names into one, in which two groups can't share a name.
  const needsNames = /\\k<|\(\?P=/.test(pattern);
  const tokens = /\\[wds]-|\\(.)|\(\?P?<\w+>|\(\?P=(\w+)\)/gisu;
  return pattern.replace(tokens, (token, escaped?: string, group?: string) => {
    if (group) return `\\k<${group}>`;
    if (token.startsWith("(")) return needsNames ? token.replace("?P", "?") : "(";
    // The hyphen in [\w-.] makes no range.
    if (escaped === undefined) return token.replace("-", "\\x2d");
    if (/[a-zA-Z\d^$\\.*+?()[\]{}|/]/.test(escaped)) return ANCHORS[escaped] ?? token;
    return `\\u{${escaped.codePointAt(0)?.toString(16)}}`;
  });
}
