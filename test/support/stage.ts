import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { buildSync } from "esbuild";
import type { TestProject } from "vitest/node";
import which from "which";
import { copyTampered } from "./tamper.js";

declare module "vitest" {
  interface ProvidedContext {
    stage: string;
    /** Whose process table orcr is to see. */
    system: "linux" | "macos";
  }
}

/** Who runs orcr. Claude refuses `bypass` to root, and root can write to a read-only folder. */
export const USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** This machine's own must never be found. */
const CLIENTS = [
  "claude",
  "codex",
  "copilot",
  "cursor-agent",
  "agent",
  "gemini",
  "opencode",
  "opencode2",
  "qwen",
  "herdr",
  "orcr",
  "node",
];
/** Nor must its schedulers, which `orcr tick --install` would change. */
const SCHEDULERS = ["systemctl", "launchctl", "crontab"];
/** What the built files need of the package that they are in. */
const BESIDE_DIST = [
  "contract",
  ...["package.json", "lib", "build/Release/better_sqlite3.node"].map((part) => `node_modules/better-sqlite3/${part}`),
];

/**
 * Builds orcr afresh into a folder that `USER` can read. Its `system/` has orcr, node and the machine's ordinary
 * programs. Its `programs/` has the real agent CLIs, and each `test/support/NAME/main.ts` as NAME.
 */
export function buildStage() {
  const stage = scratchFolder();
  chmodSync(stage, 0o755);
  execFileSync("node_modules/.bin/tsx", ["scripts/build.ts", join(stage, "dist")], { stdio: "inherit" });
  for (const path of BESIDE_DIST) cpSync(path, join(stage, path), { recursive: true });
  const system = new Map(
    ["/bin", "/usr/bin"].flatMap(programsIn).filter(([name]) => ![...CLIENTS, ...SCHEDULERS].includes(name)),
  );
  for (const name of ["tmux", "jq", "git", "python3"]) {
    const found = system.get(name) ?? which.sync(name, { nothrow: true });
    if (found) system.set(name, found);
  }
  system.set("node", reachable(process.execPath, join(stage, "node")));
  system.set("orcr", join(stage, "dist/orcr.cjs"));
  linkAll(join(stage, "system"), [...system]);
  const needsNode22 = Number.parseInt(process.versions.node, 10) < 22;
  if (!existsSync(`test/clis/node_modules/.ready/${needsNode22 ? "node/bin/node" : "copilot"}`)) {
    execFileSync("sh", ["prepare.sh"], { cwd: "test/clis", stdio: "inherit" });
  }
  const clis = reachable(realpathSync("test/clis/node_modules"), join(stage, "clis/node_modules"));
  // OpenCode 2 is installed as its bare binary, since its package would take the name of version 1's.
  const opencode2 = join(clis, `@opencode/cli-linux-${process.arch === "x64" ? "x64-baseline" : "arm64"}/bin/opencode`);
  linkAll(join(stage, "programs"), [...programsIn(join(clis, ".bin")), ["opencode2", opencode2]]);
  wrapSlowStarters(stage, clis, needsNode22 ? join(clis, ".ready/node/bin/node") : system.get("node"));
  for (const name of readdirSync("test/support")) {
    const main = join("test/support", name, "main.ts");
    if (!existsSync(main)) continue;
    const outfile = join(stage, "programs", name);
    buildSync({
      entryPoints: [main],
      bundle: true,
      platform: "node",
      banner: { js: `#!${system.get("node")}` },
      outfile,
    });
    chmodSync(outfile, 0o755);
  }
  return stage;
}

/** Has these CLIs start from what `test/clis/prepare.sh` has readied, and share the code that they compile. */
function wrapSlowStarters(stage: string, clis: string, node: string) {
  const [ready, cache] = [join(clis, ".ready"), join(stage, "compile-cache")];
  mkdirSync(cache);
  chmodSync(cache, 0o777);
  for (const name of ["copilot", "gemini", "qwen"]) {
    const program = join(stage, "programs", name);
    const variables = `NODE_COMPILE_CACHE='${cache}' COPILOT_PKG_CACHE_HOME='${ready}/copilot'`;
    rmSync(program);
    writeFileSync(program, `#!/bin/sh\n${variables} exec '${node}' '${clis}/.bin/${name}' "$@"\n`);
    chmodSync(program, 0o755);
  }
}

export default function setup(project: TestProject) {
  const stage = buildStage();
  const macosStage = stageForMacos(stage);
  for (const one of project.vitest.projects) {
    one.provide("stage", one.config.provide.system === "macos" ? macosStage : stage);
  }
  return () => rmSync(stage, { recursive: true });
}

/** A stage like this one, whose orcr reads the process table as on macOS. */
function stageForMacos(stage: string) {
  const root = join(stage, "macos");
  copyTampered(stage, root, {
    prelude: readFileSync("test/support/macos-ps.cjs", "utf8"),
    edits: [['HAS_PROC=process.platform==="linux"', "HAS_PROC=false"]],
  });
  for (const name of ["programs", "contract"]) symlinkSync(join(stage, name), join(root, name));
  const system = new Map(programsIn(join(stage, "system"))).set("orcr", join(root, "dist/orcr.cjs"));
  // What a tool leaves behind must show its variables, as Homebrew's programs do. A test names /bin/sleep for Apple's.
  cpSync("/bin/sleep", join(root, "sleep"));
  system.set("sleep", join(root, "sleep"));
  linkAll(join(root, "system"), [...system]);
  return root;
}

/** Directly under /tmp, because a socket's path must be short. */
export function scratchFolder() {
  return realpathSync(mkdtempSync("/tmp/orcr-"));
}

function programsIn(folder: string) {
  return readdirSync(folder).map((name) => [name, join(folder, name)] as [string, string]);
}

function linkAll(folder: string, programs: [string, string][]) {
  mkdirSync(folder);
  for (const [name, target] of programs) symlinkSync(target, join(folder, basename(name)));
}

/** The path if `USER` can read it, else a copy. */
export function reachable(path: string, copy: string) {
  if (spawnSync("/bin/sh", ["-c", 'test -r "$0"', path], { ...USER, cwd: "/" }).status === 0) return path;
  mkdirSync(dirname(copy), { recursive: true });
  cpSync(path, copy, { recursive: true, verbatimSymlinks: true });
  return copy;
}
