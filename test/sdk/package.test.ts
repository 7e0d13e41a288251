import { execFile } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { scratchFolder } from "../support/stage.js";
import { createWorld } from "../support/world.js";
import { manualExamples } from "./program.js";

const folder = scratchFolder();
const project = join(folder, "project");

async function run(cwd: string, program: string, ...args: string[]) {
  return promisify(execFile)(program, args, { cwd }).catch(({ stdout, stderr }) => expect.fail(stdout + stderr));
}

/** With no registry, and nothing in its cache. */
function npm(cwd: string, ...args: string[]) {
  return run(cwd, "npm", ...args, "--offline", "--no-update-notifier", "--cache", join(folder, "cache"));
}

/** With no skipLibCheck. Only the types that `types` names are there, and they are not the project's. */
function compile(files: string[], options: object) {
  const strict = { strict: true, exactOptionalPropertyTypes: true, noEmit: true, target: "ES2022", lib: ["ES2022"] };
  const compilerOptions = { ...strict, skipDefaultLibCheck: true, module: "NodeNext", types: [], ...options };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  return run(project, resolve("node_modules/.bin/tsc"));
}

beforeAll(async () => {
  chmodSync(folder, 0o755);
  const source = join(folder, "source");
  const { scripts, dependencies, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const name of manifest.files) {
    cpSync(name === "dist" ? join(inject("stage"), name) : name, join(source, name), { recursive: true });
  }
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));
  const tarball = join(source, (await npm(source, "pack", "--silent")).stdout.trim());
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  await npm(project, "install", "--no-audit", tarball);
  // The build bundles the other packages. This one comes with its addon compiled, and zod is the project's own.
  expect(Object.keys(dependencies)).toEqual(["better-sqlite3"]);
  cpSync(join(inject("stage"), "node_modules"), join(project, "node_modules"), { recursive: true });
  cpSync("node_modules/zod", join(project, "node_modules/zod"), { recursive: true });
});

afterAll(() => rmSync(folder, { recursive: true }));

test("a project that installed the tarball runs agents from ESM and from CommonJS, as one SDK", async () => {
  writeFileSync(join(project, "old.cjs"), 'exports.ask = (input) => require("orcr").orcr.agent.ask(input);');
  writeFileSync(
    join(project, "main.mjs"),
    `import { orcr, OrcrError } from "orcr";
     import { z } from "zod";
     import { ask } from "./old.cjs";
     const schema = z.object({ n: z.number() });
     const turn = await orcr.scope("esm", () => ask({ name: "cjs", schema, prompt: '{"n": 1}' }));
     const error = await ask({}).catch((thrown) => thrown);
     console.log(turn.agent.path, turn.output.n, error instanceof OrcrError, (await orcr.skill()).name);`,
  );
  const { done } = (await createWorld()).run(["node", join(project, "main.mjs")]);
  expect(await done).toMatchObject({ stdout: "esm/cjs 1 true orcr\n", stderr: "", code: 0 });
});

test("it carries the licences of the packages that it bundles, and of theirs", () => {
  const notices = readFileSync(join(project, "node_modules/orcr/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const licence of ["zod/LICENSE", "@opentelemetry/api/LICENSE", "cross-spawn/LICENSE"]) {
    expect(notices).toContain(readFileSync(join("node_modules", licence), "utf8").trim());
  }
  expect(notices).not.toMatch(/^vitest |\(undefined\)$/m);
});

test("its types need no other package's, not even Node's", async () => {
  const text =
    'import { orcr } from "orcr"; export const text: Promise<string | null> = orcr.agent.ask({}).then((turn) => turn.text);';
  for (const file of ["bare.cts", "bare.mts"]) writeFileSync(join(project, file), text);
  expect((await compile(["bare.cts", "bare.mts"], {})).stdout).toBe("");
});

test("its types infer outputs and refuse mistakes, and the manual and the cookbook compile against them", async () => {
  cpSync("test/sdk/consumer.mts", join(project, "consumer.mts"));
  writeFileSync(join(project, "manual.mts"), manualExamples());
  const recipes = readdirSync("docs/cookbook").filter((name) => name.endsWith(".mts"));
  for (const name of recipes) cpSync(join("docs/cookbook", name), join(project, name));
  // The test above has checked orcr's declarations; checking zod's and Node's would take seconds.
  const node = { types: ["node"], typeRoots: [resolve("node_modules/@types")], skipLibCheck: true };
  expect((await compile(["consumer.mts", "manual.mts", ...recipes], node)).stdout).toBe("");
});
