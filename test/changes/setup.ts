import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Objects } from "../../src/git/snapshots/objects.js";
import { editsSince, type Snapshot, storesOf, takeSnapshot } from "../../src/git/snapshots/snapshot.js";
import { locate } from "../../src/os/byte-paths.js";
import { scratchFolder } from "../support/stage.js";

export type Bench = ReturnType<typeof createBench>;

/** A throwaway HOME in which snapshots are taken in this process. */
export function createBench() {
  const home = scratchFolder();
  onTestFinished(() => rmSync(home, { recursive: true }));
  const top = join(home, "work");
  mkdirSync(top);
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "a"],
    [`GIT_${role}_EMAIL`, "a@b"],
  ]);
  const env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", ...Object.fromEntries(identity) };
  const newFolder = () => mkdtempSync(join(home, "folder-"));
  return {
    home,
    top,
    env,
    newFolder,
    sh: (script: string, cwd = top, input = "") =>
      execFileSync("bash", ["-ec", script], { cwd, env, input, stdio: "pipe" }).toString("latin1"),
    snapshot: (root = top, earlier: Snapshot | null = null) =>
      takeSnapshot({ root, home: newFolder(), leftOut: [], env, signal: new AbortController().signal, earlier }),
    async measure(snapshot: Snapshot) {
      const objects = new Objects(newFolder(), { env, format: snapshot.format, alternates: storesOf(snapshot) });
      return { objects, edits: await editsSince(objects, snapshot) };
    },
  };
}

/** The kind and the bytes of each file outside any .git, by byte path. */
export function contentsOf(root: string) {
  const files = entriesOf(root, (name) => name !== ".git").filter(({ stats }) => !stats.isDirectory());
  return new Map(
    files.map(({ path, stats }) => {
      const file = locate(root, path);
      const kind = stats.mode & 0o100n ? "program" : "file";
      return [
        path,
        stats.isSymbolicLink() ? `link ${readlinkSync(file, "latin1")}` : `${kind} ${readFileSync(file, "latin1")}`,
      ];
    }),
  );
}

/** Changes with any write to a .git at any depth, and with a mere touch. */
export function stampsOfGit(root: string) {
  return entriesOf(root, () => true)
    .filter(({ path }) => /(^|\/)\.git(\/|$)/.test(path))
    .map(({ path, stats }) => `${path} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`);
}

function entriesOf(root: string, isWanted: (name: string) => boolean) {
  const entries = [{ path: "", stats: lstatSync(root, { bigint: true }) }];
  for (const { path, stats } of entries) {
    for (const name of stats.isDirectory() ? readdirSync(locate(root, path), "latin1").filter(isWanted) : []) {
      const inner = path === "" ? name : `${path}/${name}`;
      entries.push({ path: inner, stats: lstatSync(locate(root, inner), { bigint: true }) });
    }
  }
  return entries;
}
