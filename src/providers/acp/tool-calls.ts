import { existsSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { reaches } from "../../contract/access.js";
import type { ToolUse } from "../../contract/session.js";
import { foldersAbove, isUnder, realPathOf } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { accessTo, type Bounds } from "../shared/bounds.js";

/** The protocol need not name a tool or give its input. Its kind and its title then stand in. */
export function toolUseOf({ name, kind, title, rawInput, locations }: ToolCallUpdate): ToolUse {
  const paths = locations?.map((location) => location.path) ?? [];
  return {
    tool: name ?? kind ?? title ?? "other",
    input: rawInput ?? { title: title ?? null, paths },
  };
}

export function isEdit({ kind }: ToolCallUpdate): boolean {
  return kind === "edit" || kind === "delete" || kind === "move";
}

/** The files that a call names, as it spells them. */
export function namedPaths({ locations, content }: ToolCallUpdate): string[] {
  const named = [...(locations ?? []), ...(content ?? []).filter((item) => item.type === "diff")];
  return named.map(({ path }) => path).filter(Boolean);
}

export function resultOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((item) =>
    item.type === "content" && item.content.type === "text" ? item.content.text : [],
  );
  if (texts.length > 0 || rawOutput === undefined) return texts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}

/** What a tool call would touch. Paths are as the agent gave them. An empty list means that it didn't say. */
export type Target =
  | { kind: "read" | "search" | "edit"; paths: string[] }
  | { kind: "fetch"; urls: string[] }
  | { kind: "mcp"; server: string }
  | { kind: "other" };

const fetchSchema = z.object({ url: z.string() });

/** Reads what a call would touch from the protocol's standard fields. */
export function targetOfCall(call: ToolCallUpdate): Target {
  const paths = namedPaths(call);
  if (isEdit(call)) return { kind: "edit", paths };
  if (call.kind === "read") return { kind: "read", paths };
  if (call.kind === "search") return { kind: "search", paths: paths.length > 0 ? paths : ["."] };
  if (call.kind === "fetch")
    return { kind: "fetch", urls: [fetchSchema.safeParse(call.rawInput).data?.url ?? []].flat() };
  return { kind: "other" };
}

/**
 * Checks a call against the bounds. `alsoRead` names the instruction files that the agent reads, without asking, from
 * the folders above any file that it touches.
 */
export function checkBounds(
  target: Target,
  bounds: Bounds,
  cwd: string,
  alsoRead: string[] = [],
): "within" | "beyond" | "hidden" {
  if (target.kind === "mcp" || target.kind === "other") return "beyond";
  if (target.kind === "fetch") {
    const isOpen = (url: string): boolean => URL.canParse(url) && reaches(bounds, new URL(url).hostname);
    return bounds.network || (target.urls.length > 0 && target.urls.every(isOpen)) ? "within" : "beyond";
  }
  // An agent may drop `link/..` from a path, or leave that to the system, which follows the link first.
  const paths = target.paths.flatMap((path) => [resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`]);
  const beside = paths.flatMap(foldersAbove).flatMap((folder) => alsoRead.map((name) => join(folder, name)));
  if ([...paths, ...beside].some((path) => isHidden(bounds, path))) return "hidden";
  if (target.kind === "search" && paths.some((path) => containsHidden(bounds, path))) return "hidden";
  const isWithin = (path: string): boolean => target.kind !== "edit" || accessTo(bounds, path) === "write";
  return paths.length > 0 && paths.every(isWithin) ? "within" : "beyond";
}

export function isHidden(bounds: Bounds, path: string): boolean {
  return accessTo(bounds, path) === "none" || leadsThroughProc(path);
}

/** Whether a search of the folder would cover a hidden path. No agent can be told to leave a part of a folder out. */
export function containsHidden({ hidden }: Bounds, folder: string): boolean {
  const real = realPathOf(folder);
  return hidden.some((path) => isUnder(path, real) && existsSync(path));
}

/** /proc shows the agent's variables, and its links lead elsewhere for each process that follows them. */
function leadsThroughProc(path: string, seen = new Set<string>()): boolean {
  return [path, ...foldersAbove(path)].some((step) => {
    const folder = realPathOf(dirname(step));
    if (isUnder(folder, "/proc")) return true;
    const target = ignoreErrors(() => readlinkSync(step));
    const next = target && (isAbsolute(target) ? target : `${folder}/${target}`);
    return next && !seen.has(next) && leadsThroughProc(next, seen.add(next));
  });
}
