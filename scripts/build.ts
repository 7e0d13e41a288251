import { createHash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import type { BuildOptions, OnResolveResult, Plugin } from "esbuild";
import { buildSdk } from "./build-sdk.js";
import { bundle, thirdPartyNotices } from "./bundle.js";
import { filesUnder, verbNames } from "./verb-table.js";

// Builds each `main.ts` into a program: a loader, a bundle for it to run, and the heavy packages in files of their
// own, which only the verbs that need them read. docs/architecture.md says what each step buys.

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
  external: ["better-sqlite3/build/Release/better_sqlite3.node", "bindings"],
  minifyWhitespace: true,
  minifySyntax: true,
  // The loader's vm.Script has no import(), so it becomes a lazy require.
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

/** Synchronous code needs these, but only for some providers. */
const PRICE_LISTS = /^@earendil-works\/pi-ai\//;

/** Loads a module of Node's, or a price list, when one of its members is first used, not when it is imported. */
const deferModules: Plugin = {
  name: "defer-modules",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/, namespace: "file" }, ({ path }) => {
      if (PRICE_LISTS.test(path)) return { path, namespace: "deferred" };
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

async function buildProgram(main: string): Promise<void> {
  const name = basename(dirname(main)).replace(/^cli$/, "orcr");
  const body = join(dist, "lib", `${name}.cjs`);
  await bundle({
    ...OWN_CODE,
    entryPoints: [join("src", main)],
    outfile: body,
    banner: { js: "(function (require, ORCR_DIST) {" },
    footer: { js: "})" },
  });
  const source = readFileSync(body);
  if (source.some((byte) => byte > 0x7f)) throw new Error(`${body} must be ASCII: escape the regex that is not.`);
  const loader = join(dist, `${name}.cjs`);
  await bundle({
    ...COMMON,
    entryPoints: ["src/loader.ts"],
    outfile: loader,
    plugins: [deferModules],
    banner: { js: "#!/usr/bin/env node" },
    define: {
      PROGRAM: JSON.stringify(name),
      BUILD_HASH: JSON.stringify(createHash("sha256").update(source).digest("hex").slice(0, 16)),
      VERB_NAMES: JSON.stringify(name === "orcr" ? verbNames() : []),
    },
  });
  chmodSync(loader, 0o755);
}

function buildPackage([name, file]: [string, string]): Promise<void> {
  const stdin = { contents: `export * from "${name}";`, resolveDir: "." };
  // What an ES module passes to createRequire, which takes a path as well.
  const define = { "import.meta.url": "__filename" };
  return bundle({ ...COMMON, minify: true, stdin, define, outfile: join(dist, file) });
}

rmSync(dist, { recursive: true, force: true });
await Promise.all(
  filesUnder("src")
    .filter((file) => basename(file) === "main.ts")
    .map(buildProgram),
);
await buildSdk(dist, OWN_CODE);
await Promise.all([...vendored].map(buildPackage));
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), `${thirdPartyNotices()}\n`);
