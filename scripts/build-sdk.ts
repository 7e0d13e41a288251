import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { bundle } from "./bundle.js";

// The SDK is one CommonJS bundle with a thin ES module over it, so that a program which loads both still has one
// error class and one stack of scopes.

/** These trap signals and patch `fs`, which a library must not do to its host. The SDK gets copies that don't. */
const INTRUSIVE = ["execa", "proper-lockfile"];

const asGuest: Plugin = {
  name: "as-guest",
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path }) => {
      if (INTRUSIVE.includes(path)) return { path: `./${tamedFile(path)}`, external: true };
      // The addon serves one copy of its JavaScript, and the program may use better-sqlite3 too.
      return path === "better-sqlite3" ? { path, external: true } : null;
    });
  },
};

const tame: Plugin = {
  name: "tame",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^graceful-fs$/ }, () => ({ path: "node:fs", external: true }));
    onResolve({ filter: /^signal-exit$/ }, ({ path }) => ({ path, namespace: "exit-hook" }));
    // Its version 3 is the function itself, and version 4 exports it by name.
    onLoad({ filter: /./, namespace: "exit-hook" }, () => ({
      contents: 'const { onExit } = require("./exit-hook.ts"); module.exports = Object.assign(onExit, { onExit });',
      resolveDir: "src/frontends/sdk",
    }));
  },
};

/** `options` are those of the programs, whose packages the SDK shares. */
export async function buildSdk(dist: string, options: BuildOptions): Promise<void> {
  const sdk = bundle({
    ...options,
    entryPoints: ["src/frontends/sdk/index.ts"],
    outfile: join(dist, "sdk.cjs"),
    plugins: [asGuest, ...(options.plugins ?? [])],
    define: { ...options.define, ORCR_DIST: "__dirname" },
  });
  const tamed = INTRUSIVE.map((name) => {
    const stdin = { contents: `export * from "${name}";`, resolveDir: "." };
    return bundle({ ...options, minify: true, stdin, plugins: [tame], outfile: join(dist, tamedFile(name)) });
  });
  await Promise.all([sdk, ...tamed]);
  const api = readFileSync("src/frontends/sdk/api.ts", "utf8");
  const values = [...api.matchAll(/^export declare \w+ (\w+)/gm)].map(([, name]) => name);
  const files = {
    "sdk.mjs": `import sdk from "./sdk.cjs";\nexport const { ${values.join(", ")} } = sdk;\n`,
    "sdk.d.mts": 'export * from "./sdk.cjs";\n',
    "sdk.d.cts": api.replaceAll("./generated-types.js", "./sdk-verbs.cjs"),
    "sdk-verbs.d.cts": readFileSync("src/frontends/sdk/generated-types.ts", "utf8").replace("./api.js", "./sdk.cjs"),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dist, name), content);
}

function tamedFile(name: string): string {
  return `vendor/tamed/${name}.cjs`;
}
