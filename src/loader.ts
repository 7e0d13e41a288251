import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { Home } from "./os/home.js";
import { ignoreErrors } from "./os/ignore-errors.js";

// The entry point of each of orcr's programs. It runs the program's bundle with V8's code cache, which Node 20 has no
// switch for. The cache only saves time, so its errors are ignored. The build defines these constants.
declare const PROGRAM: string;
declare const BUILD_HASH: string;
declare const VERB_NAMES: string[];

const bundle = join(__dirname, "lib", `${PROGRAM}.cjs`);
const { root } = new Home(process.env as Record<string, string>);
const cacheFile = join(root, "cache", "code", PROGRAM, `${BUILD_HASH}-${process.version}`, cacheName());
const cachedData = ignoreErrors(() => readFileSync(cacheFile));
const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData });

// Made at exit, the cache holds just the functions that this verb needed.
if (!cachedData || script.cachedDataRejected) process.once("exit", (code) => code === 0 && ignoreErrors(saveCache));
script.runInThisContext()(require, __dirname);

function cacheName(): string {
  const words = `${process.argv.slice(2, 5).join(" ")} `;
  return VERB_NAMES.findLast((name) => words.startsWith(`${name} `)) ?? "main";
}

function saveCache(): void {
  if (!existsSync(root)) return;
  const folder = dirname(cacheFile);
  // V8 would take the cache of any source of the same length, so each build has a folder, and replaces the others.
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) {
    const others = readdirSync(dirname(folder)).map((name) => join(dirname(folder), name));
    for (const other of others) if (other !== folder) rmSync(other, { recursive: true, force: true });
  }
  const draft = `${cacheFile}.${process.pid}`;
  try {
    writeFileSync(draft, script.createCachedData(), { mode: 0o600 });
    renameSync(draft, cacheFile);
  } finally {
    rmSync(draft, { force: true });
  }
}
