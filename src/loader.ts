import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { Home } from "./os/home.js";
import { ignoreErrors } from "./os/ignore-errors.js";

// The entry point of each of orcr's programs. It runs the program's bundle, and the packages that this loads, with V8's
// code cache, which Node 20 has no switch for. The cache only saves time, so its errors are ignored. The build defines
// these constants.
declare const PROGRAM: string;
declare const BUILD_HASH: string;
declare const VERB_NAMES: string[];

const { root } = new Home(process.env as Record<string, string>);
const folder = join(root, "cache", "code", `${BUILD_HASH}-${process.version}`);
const packages = new Map<string, unknown>();
const uncached = new Map<string, Script>();

// Made at exit, a cache holds just the functions that were needed.
process.once("exit", (code) => code === 0 && ignoreErrors(saveCaches));

const bundle = join(__dirname, "lib", `${PROGRAM}.cjs`);
const load = (name: string): unknown => (name.startsWith("./vendor/") ? loadPackage(name) : require(name));
evaluate(bundle, readFileSync(bundle, "latin1"), verbName() ?? PROGRAM)(Object.assign(load, require), __dirname);

function verbName(): string | undefined {
  const words = `${process.argv.slice(2, 5).join(" ")} `;
  return VERB_NAMES.findLast((name) => words.startsWith(`${name} `));
}

function loadPackage(name: string): unknown {
  if (!packages.has(name)) {
    const [file, module] = [join(__dirname, name), { exports: {} }];
    const source = `(function (module, exports, require, __filename) {${readFileSync(file, "utf8")}\n})`;
    evaluate(file, source, basename(file))(module, module.exports, require, file);
    packages.set(name, module.exports);
  }
  return packages.get(name);
}

/** `source` is that of a function. */
function evaluate(filename: string, source: string, cacheName: string): (...args: unknown[]) => void {
  const cacheFile = join(folder, cacheName);
  const cachedData = ignoreErrors(() => readFileSync(cacheFile));
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) uncached.set(cacheFile, script);
  return script.runInThisContext();
}

function saveCaches(): void {
  if (uncached.size === 0 || !existsSync(root)) return;
  // V8 would take the cache of any source of the same length, so each build has a folder, and replaces the others.
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) {
    const others = readdirSync(dirname(folder)).map((name) => join(dirname(folder), name));
    for (const other of others) if (other !== folder) rmSync(other, { recursive: true, force: true });
  }
  for (const [file, script] of uncached) {
    const draft = `${file}.${process.pid}`;
    try {
      writeFileSync(draft, script.createCachedData(), { mode: 0o600 });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
