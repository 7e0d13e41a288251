import { messageOf } from "../errors.js";

export interface Pattern {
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
  return pattern.replace(/\\(.)|\(\?P<|\(\?P=(\w+)\)/gsu, (token, escaped?: string, group?: string) => {
    if (escaped === undefined) return group ? `\\k<${group}>` : "(?<";
    if (/[a-zA-Z\d^$\\.*+?()[\]{}|/]/.test(escaped)) return ANCHORS[escaped] ?? token;
    return `\\u{${escaped.codePointAt(0)?.toString(16)}}`;
  });
}
