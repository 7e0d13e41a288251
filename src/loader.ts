import { openSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { CodeCache } from "./os/cache/code.js";
import { Home } from "./os/home.js";

// The entry point of each of orcr's programs. The build cuts their code into chunks, and this loads those that a call
// needs: one script for its start, and one for each `import()` that it reaches. The build defines these constants.
declare const PROGRAM: string;
declare const BUILD_HASH: string;
declare const VERB_NAMES: string[];

/** Returns its exports. */
type Chunk = (require: unknown, dist: string) => unknown;

// Opened now, so that a process which outlives an upgrade goes on with its own version. Only a cache miss reads it.
const chunksFile = openSync(join(__dirname, "chunks.txt"), "r");
const cache = new CodeCache(new Home(process.env as Record<string, string>), `${BUILD_HASH}-${process.version}`);
const words = `${process.argv.slice(2, 5).join(" ")} `;
const verb = VERB_NAMES.findLast((name) => words.startsWith(`${name} `)) ?? PROGRAM;
const chunks: Record<string, Chunk> = {};
const modules = new Map<string, unknown>();
let sources: Map<string, string> | undefined;

process.once("exit", (code) => cache.save(code === 0));
Object.assign(load, require)(`./${PROGRAM}.js`);

function load(name: string): unknown {
  if (!modules.has(name)) {
    const loadFirst = name.startsWith("./vendor/") ? loadPackage : name.startsWith("./") ? loadChunk : require;
    modules.set(name, loadFirst(name));
  }
  return modules.get(name);
}

function loadPackage(name: string): unknown {
  const [file, module] = [join(__dirname, name), { exports: {} }];
  const source = (): string => `(function (module, exports, require, __filename) {${readFileSync(file, "utf8")}\n})`;
  const run = cache.evaluate(basename(name), "all", source) as (...args: unknown[]) => void;
  run(module, module.exports, require, file);
  return module.exports;
}

function loadChunk(name: string): unknown {
  if (!chunks[name])
    Object.assign(
      chunks,
      cache.evaluate(basename(name), verb, () => scriptFor(name)),
    );
  return (chunks[name] as Chunk)(load, __dirname);
}

/** An object of this chunk, and of all that it imports which are not loaded yet. */
function scriptFor(name: string): string {
  sources ??= readSources();
  const needed = new Set([name]);
  for (const one of needed) {
    for (const [, other = ""] of sources.get(one)?.matchAll(/\brequire\("(\.\/[^/"]+)"\)/g) ?? [])
      if (!chunks[other]) needed.add(other);
  }
  return `({${[...needed].map((one) => `"${one}":${sources?.get(one)}`).join(",\n")}})`;
}

function readSources(): Map<string, string> {
  const parts = readFileSync(chunksFile, "latin1").split("\n//# ");
  return new Map(parts.map((part) => [part.slice(0, part.indexOf("\n")), part.slice(part.indexOf("\n") + 1)]));
}
