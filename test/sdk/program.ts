import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, buildSync } from "esbuild";
import { expect } from "vitest";
import type * as z3 from "zod/v3";
import type * as z4 from "zod/v4";
import type * as Sdk from "../../src/frontends/sdk/api.js";
import type { SpawnOptions } from "../support/machine.js";
import type { World } from "../support/world.js";

/** The body of a program that uses the SDK. It runs in a process of its own, so it can use nothing around it. */
export type Program<Given> = (tools: typeof Sdk & Tools, given: Given) => unknown;

interface Tools {
  z3: typeof z3;
  z4: typeof z4;
  fs: typeof import("node:fs");
  /** What the promise rejects with, as plain data. */
  failure(promise: Promise<unknown>): Promise<Record<string, unknown>>;
}

const FAILURE = `(promise) => promise.then(
  (result) => { throw new Error("It succeeded: " + JSON.stringify(result)); },
  (error) => ({ ...error, message: error.message, result: error.result, cause: error.cause, ours: error instanceof sdk.OrcrError }),
)`;

/** Does for a TypeScript file what tsx would, and puts the staged orcr where the result finds it. */
export function compile(world: World, source: Pick<BuildOptions, "stdin" | "entryPoints">): string {
  if (!world.exists("../node_modules")) {
    world.write("../node_modules/orcr/package.json", readFileSync("package.json"));
    symlinkSync(join(world.stage, "dist"), join(world.home, "node_modules/orcr/dist"));
  }
  const options = { bundle: true, platform: "node", format: "esm", external: ["orcr"], write: false } as const;
  const [output] = buildSync({ ...source, ...options }).outputFiles;
  return world.write(`../programs/${output.hash.replace(/\W/g, "")}.mjs`, output.text);
}

export function startProgram<Given>(world: World, program: Program<Given>, given?: Given, options?: SpawnOptions) {
  const zods = ["z3", "z4"].filter((name) => String(program).includes(name));
  const contents = `
    import * as sdk from "orcr";
    import fs from "node:fs";
    ${zods.map((name) => `import * as ${name} from "zod/v${name[1]}";`).join("\n")}
    const tools = { ...sdk, fs, failure: ${FAILURE}, ${zods.join(", ")} };
    console.log(JSON.stringify((await (${program})(tools, ${JSON.stringify(given)})) ?? null));`;
  const argv = ["node", compile(world, { stdin: { contents, resolveDir: "." } })];
  const running = world.run(argv, options);
  return {
    ...running,
    /** What the body returned. The process must have ended by itself, and in silence. */
    async returned() {
      const { code, stdout, stderr } = await running.done;
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      return JSON.parse(stdout);
    },
  };
}

export function runProgram<Given>(world: World, program: Program<Given>, given?: Given, options?: SpawnOptions) {
  return startProgram(world, program, given, options).returned();
}

/** The examples of docs/sdk.md as one module, each in a block of its own. */
export function manualExamples(): string {
  const examples = [...readFileSync("docs/sdk.md", "utf8").matchAll(/^```ts\n(.*?)^```/gms)].map(
    ([, code]) => `{\n${code}}`,
  );
  const [body, imports] = [examples.join("\n"), /^import .*$/gm];
  return [...(body.match(imports) ?? []), body.replace(imports, "")].join("\n");
}
