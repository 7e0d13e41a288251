import { isAbsolute } from "node:path";
import { parseJson } from "../../../os/json.js";
import { Tail } from "../../../os/tail.js";
import { readRolloutEntry } from "../protocol/rollout.js";

const FILE_HEADER = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/;

/**
 * The paths that a patch changes, or null if they can't be known. A hook isn't told which folder they are relative to,
 * and a patch that comes through the shell may follow a `cd`. `rollout` is null if the agent has no shell.
 */
export function pathsInPatch(patch: string, { rollout }: { rollout: string | null }): string[] | null {
  const headers = patch.split("\n").filter((line) => /\*\*\* .*(File|Move to):/.test(line) && !/^[+-]/.test(line));
  const paths = headers.map((line) => FILE_HEADER.exec(line.trimEnd())?.[1]?.slice(1) ?? "");
  // After a link, `..` leads elsewhere than the path's text suggests.
  if (paths.some((path) => path === "" || path.split("/").includes(".."))) return null;
  return paths.every(isAbsolute) || rollout === null || isOnlyOpenCall(patch, rollout) ? paths : null;
}

function isOnlyOpenCall(patch: string, rollout: string): boolean {
  const open = new Map<string, boolean>();
  for (const line of new Tail(rollout).lines()) {
    const entry = readRolloutEntry(parseJson(line.toString()));
    if (entry?.type === "call")
      open.set(entry.id, entry.name === "apply_patch" && String(entry.input).trim() === patch.trim());
    else if (entry?.type === "output") open.delete(entry.id);
    else if (entry?.type === "turn_end") open.clear();
  }
  return open.size === 1 && [...open.values()].every(Boolean);
}
