import { isAscii } from "node:buffer";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import type { BuildOptions, OnResolveResult, Plugin } from "esbuild";
import { buildSdk } from "./build-sdk.js";
import { bundle, thirdPartyNotices } from "./bundle.js";
import { filesUnder, verbNames } from "./verb-table.js";

// Builds each `main.ts` into a program: a loader, the chunks of code for it to run, and the heavy packages in files of
// their own, which only the verbs that need them read. docs/architecture.md says what each step buys.

const dist = process.argv[2] ?? "dist";
const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** Small, and needed by most runs. */
const INLINED =
  /^(zod\/v3|better-sqlite3|clipanion\/.*|picomatch|which|parse-duration|fastest-levenshtein|jsonc-parser)$/;

const COMMON = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  external: ["better-sqlite3/build/Release/better_sqlite3.node", "better-sqlite3/package.json", "bindings"],
  minifyWhitespace: true,
  minifySyntax: true,
  // A vm.Script has no import(), so it becomes a lazy require.
  supported: { "dynamic-import": false },
  logLevel: "warning",
} satisfies BuildOptions;

const vendored = new Map<string, string>();

function splitOff(source: string, name: string): OnResolveResult {
  const file = `./vendor/${name.replace(/\W+/g, "_")}.cjs`;
  vendored.set(source, file);
  return { path: file, external: true };
}

const splitOffPackages: Plugin = {
  name: "split-off-packages",
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      if (importer.includes("node_modules") || isBuiltin(path)) return null;
      return INLINED.test(path) || COMMON.external.includes(path) ? null : splitOff(path, path);
    });
    onResolve({ filter: /\/hyperjump\.js$/ }, ({ path, resolveDir }) => splitOff(join(resolveDir, path), "hyperjump"));
  },
};

/** Node has these loaded already. Each of its other modules costs milliseconds. */
const LOADED = /^(node:)?(fs|path|util|events)$/;

/** Synchronous code needs these, but seldom: the price lists for some providers, and pi-tui for text that is not ASCII. */
const DEFERRED = /^@earendil-works\/pi-(ai\/|tui$)/;

/** Loads a module of Node's, or one of those, when one of its members is first used, not when it is imported. */
const deferModules: Plugin = {
  name: "defer-modules",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/, namespace: "file" }, ({ path }) => {
      if (DEFERRED.test(path)) return { path, namespace: "deferred" };
      return isBuiltin(path) && !LOADED.test(path)
        ? { path: path.replace(/^(node:)?/, "node:"), namespace: "deferred" }
        : null;
    });
    onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => ({
      // esbuild copies a module's own members as it is imported, and leaves those of its prototype alone.
      contents: `module.exports = Object.create(new Proxy({}, {
        get: (_, member) => (member === "__esModule" ? undefined : require("${path}")[member]),
      }));`,
    }));
  },
};

const OWN_CODE = {
  ...COMMON,
  plugins: [deferModules, splitOffPackages],
  // With DEBUG_CLI=1, clipanion would trace its parser on stdout, ahead of the envelope.
  define: { ORCR_VERSION: JSON.stringify(version), "process.env.DEBUG_CLI": "undefined" },
};

/**
 * Splits all programs into chunks, each of the modules that are always needed together, and writes them to one file.
 */
async function buildChunks(programs: Map<string, string>, file: string): Promise<void> {
  const { outputFiles = [] } = await bundle({
    ...OWN_CODE,
    entryPoints: Object.fromEntries(programs),
    format: "esm",
    splitting: true,
    supported: {},
    outdir: dist,
    write: false,
  });
  const sources = filesUnder("src").flatMap((name) => (name.endsWith(".ts") ? join("src", name) : []));
  const mutable = sources.find((source) => /^export let /m.test(readFileSync(source, "utf8")));
  if (mutable) throw new Error(`${mutable} exports a \`let\`, of which other chunks would get a copy.`);
  const chunks = outputFiles.map(({ path, text }) => `\n//# ./${basename(path)}\n${asFunction(text)}`).join("");
  if (!isAscii(Buffer.from(chunks))) throw new Error(`${file} must be ASCII: escape the regex that is not.`);
  mkdirSync(dist, { recursive: true });
  writeFileSync(file, chunks);
}

/**
 * esbuild splits only into ES modules, which Node 20 can't load from a code cache. Its own CommonJS would cost two
 * getters for each export. Plain copies do as well, since chunks form no cycle and no module exports a `let`.
 */
function asFunction(chunk: string): string {
  const swap = (names: string): string => names.replace(/([\w$]+) as ([\w$]+)/g, "$2:$1");
  const body = chunk
    .replace(
      /\bimport\{([\w$, ]*)\}from("[^"]+");/g,
      (_, names, from) => `var{${names.replaceAll(" as ", ":")}}=require(${from});`,
    )
    .replace(/\bimport\(("\.\/[^"]+")\)/g, "Promise.resolve($1).then(require)")
    .replace(/\bimport("[^"]+");/g, "require($1);")
    .replace(/\bexport\{([\w$, ]*)\};\n(?=$|\/\*!)/, (_, names) => `return{${swap(names)}};`);
  const source = `(function(require,ORCR_DIST){"use strict";${body}})`;
  // Throws if an import or an export of another form is left.
  new Script(source);
  return source;
}

/**
 * The second line is a command to the shell, and a string and a comment to Node. Without its `--`, Node would take orcr's
 * `--env-file` for itself. `#!/usr/bin/env -S node --` would be plainer, but BusyBox's env, as on Alpine, has no `-S`.
 */
const SHEBANG = '#!/bin/sh\n":" //; exec node -- "$0" "$@"';

async function buildLoader(name: string, buildHash: string): Promise<void> {
  const loader = join(dist, `${name}.cjs`);
  await bundle({
    ...COMMON,
    entryPoints: ["src/loader.ts"],
    outfile: loader,
    plugins: [deferModules],
    banner: { js: SHEBANG },
    define: {
      PROGRAM: JSON.stringify(name),
      BUILD_HASH: JSON.stringify(buildHash),
      VERB_NAMES: JSON.stringify(name === "orcr" ? verbNames() : []),
    },
  });
  chmodSync(loader, 0o755);
}

async function buildPackage([name, file]: [string, string]): Promise<string> {
  const stdin = { contents: `export * from "${name}";`, resolveDir: "." };
  // What an ES module passes to createRequire, which takes a path as well.
  const define = { "import.meta.url": "__filename" };
  const outfile = join(dist, file);
  await bundle({ ...COMMON, minify: true, stdin, define, outfile });
  return outfile;
}

function hashOf(files: string[]): string {
  const hash = createHash("sha256");
  for (const file of files.toSorted()) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

rmSync(dist, { recursive: true, force: true });
const mains = filesUnder("src").filter((file) => basename(file) === "main.ts");
const programs = new Map(mains.map((main) => [basename(dirname(main)).replace(/^cli$/, "orcr"), join("src", main)]));
const chunks = join(dist, "chunks.txt");
await buildChunks(programs, chunks);
await buildSdk(dist, OWN_CODE);
const packages = await Promise.all([...vendored].map(buildPackage));
const buildHash = hashOf([chunks, ...packages]);
await Promise.all([...programs.keys()].map((name) => buildLoader(name, buildHash)));
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), `${thirdPartyNotices()}\n`);
