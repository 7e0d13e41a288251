import { createScanner, findNodeAtLocation, type Node } from "jsonc-parser";
import { treeOf } from "../os/json/jsonc.js";

// jsonc-parser's own `modify` deletes the comments beside a property that it removes, and moves the one after the
// last property. The edits below splice its syntax tree instead. The text must be a valid object, or only comments.

/** Sets the value at `path`, making the objects that lead to it. */
export function withValue(text: string, path: string[], value: unknown): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const root = treeOf(text);
  if (!root) return withValue(`${text.trimEnd()}${text.trim() && eol}{}${eol}`, path, value);
  let node = root;
  let rest = path;
  for (const key of path) {
    const next = findNodeAtLocation(node, [key]);
    if (!next) break;
    [node, rest] = [next, rest.slice(1)];
  }

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const print = (keys: string[], indent: string): string =>
    JSON.stringify(nest(keys, value), null, step).replaceAll("\n", eol + indent);
  const outer = indentAt(text, node.offset);
  const [key, ...below] = rest;
  if (key === undefined || node.type !== "object") return splice(text, node.offset, endOf(node), print(rest, outer));

  const last = node.children?.at(-1);
  const indent = last && indentAt(text, last.offset) !== outer ? indentAt(text, last.offset) : outer + step;
  const at = text.slice(0, endOf(node) - 1).trimEnd().length;
  const gap = text.slice(at, endOf(node) - 1);
  const property = `${JSON.stringify(key)}: ${print(below, indent)}`;
  const added =
    last && !text.slice(node.offset, endOf(node)).includes("\n")
      ? splice(text, at, at, ` ${JSON.stringify(key)}: ${JSON.stringify(nest(below, value))}`)
      : splice(text, at, at + gap.length, `${eol}${indent}${property}${gap.includes("\n") ? gap : eol + outer}`);
  return last && commaAfter(text, last) === null ? splice(added, endOf(last), endOf(last), ",") : added;
}

/** Removes the property at `path`, and the objects that held nothing else, whose comments stay. */
export function withoutValue(text: string, path: string[], keep = ""): string {
  const root = treeOf(text);
  const property = root && findNodeAtLocation(root, path)?.parent;
  if (!property) return text;
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const following = commaAfter(text, property);
  const preceding = following === null && previous ? commaAfter(text, previous) : null;

  let edited = following === null ? text : splice(text, following, following + 1, "");
  const gap = /^[ \t]*/.exec(edited.slice(endOf(property)))?.[0] ?? "";
  edited = withoutBlankLine(splice(edited, property.offset, endOf(property) + gap.length, keep), property.offset);
  if (preceding !== null) edited = splice(edited, preceding, preceding + 1, "");
  if (siblings.length > 1 || path.length === 1) return edited;
  const emptied = findNodeAtLocation(treeOf(edited) as Node, path.slice(0, -1)) as Node;
  const inside = edited.slice(emptied.offset + 1, endOf(emptied) - 1);
  return withoutValue(edited, path.slice(0, -1), inside.trimStart());
}

function nest(keys: string[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

function commaAfter(text: string, node: Node): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

function withoutBlankLine(text: string, offset: number): string {
  const start = text.lastIndexOf("\n", offset - 1) + 1;
  return text.slice(0, start) + text.slice(start).replace(/^[ \t]*\r?\n/, "");
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted + text.slice(to);
}
