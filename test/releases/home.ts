import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../src/os/hash.js";
import type { Machine } from "../support/machine.js";
import { withStore } from "../support/store.js";

export const RELEASES = readdirSync("test/releases").filter((name) => /^\d/.test(name));

/** What a process or a run of the program leaves, and no later one needs. */
const PASSING = /^(bin|cache)(\/|$)|bell$|\.lock$|^orcr\.db-/;

/** Git keeps no empty folder and no `.git`. So the first gets a file of this name, and the second another name. */
const [EMPTY, GIT] = ["(empty)", "(git)"];

/** Copies ORCR_HOME to the folder, and the agents' cwd to `work` beside it. */
export function saveHome(machine: Machine, folder: string) {
  save(machine, machine.orcrHome, folder);
  save(machine, machine.cwd, join(folder, "../work"));
  // A path that spans two of SQLite's pages has not been replaced.
  const rows = withStore({ orcrHome: folder }, (store) => {
    const tables = store.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    return JSON.stringify(tables.map((table) => store.prepare(`SELECT * FROM ${table}`).all()));
  });
  if (rows !== withStandIns(machine, rows))
    throw new Error("The store still has a path of this machine. Record it again.");
}

export function restoreHome(machine: Machine, folder: string) {
  restore(machine, folder, machine.orcrHome);
  restore(machine, join(folder, "../work"), machine.cwd);
}

/** What the release's own verbs said of the home in this folder, by command. */
export function readingsOf(machine: Machine, folder: string) {
  return JSON.parse(withoutStandIns(machine, readFileSync(join(folder, "readings.json"), "utf8")));
}

export function withStandIns(machine: Machine, text: string) {
  return standInsFor(machine).reduce((all, [real, standIn]) => all.replaceAll(real, standIn), text);
}

function withoutStandIns(machine: Machine, text: string) {
  return standInsFor(machine).reduce((all, [real, standIn]) => all.replaceAll(standIn, real), text);
}

/** Each stand-in is as long as the real name, so that SQLite's file stays sound. The hash names the cwd's snapshots. */
function standInsFor({ home, stage, cwd }: Machine) {
  return [
    [home, "/tmp/orcr-(home)"],
    [stage, "/tmp/orcr-(orcr)"],
    [sha256(cwd).slice(0, 32), "(hash-of-cwd)".padEnd(32, "-")],
  ];
}

function save(machine: Machine, from: string, to: string) {
  const write = (path: string, content: string) => {
    const file = join(to, withStandIns(machine, path).replace(/(?<=^|\/)\.git(?=\/|$)/g, GIT));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, withStandIns(machine, content), "latin1");
  };
  for (const path of pathsIn(from).filter((one) => !PASSING.test(one))) {
    const stats = statSync(join(from, path));
    if (stats.isFile()) write(path, readFileSync(join(from, path), "latin1"));
    else if (stats.isDirectory() && readdirSync(join(from, path)).length === 0) write(join(path, EMPTY), "");
  }
}

function restore(machine: Machine, from: string, to: string) {
  for (const path of pathsIn(from).filter((one) => statSync(join(from, one)).isFile())) {
    const file = join(to, withoutStandIns(machine, path).replaceAll(GIT, ".git"));
    const content = withoutStandIns(machine, readFileSync(join(from, path), "latin1"));
    if (basename(file) === EMPTY) machine.mkdir(dirname(file));
    else machine.write(file, Buffer.from(content, "latin1"), 0o600);
  }
}

function pathsIn(folder: string) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
}
