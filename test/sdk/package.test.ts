import { execFile } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../support/stage.js";
import { createWorld } from "../support/world.js";
import { manualExamples } from "./program.js";
import { createSource } from "./source.js";

/** Only to catch a hang. With an empty cache, npm fetches every package that the build needs. */
const INSTALL_MS = 600_000;

const folder = scratchFolder();
const project = join(folder, "project");

async function run(cwd: string, program: string, ...args: string[]) {
  return promisify(execFile)(program, args, { cwd }).catch(({ stdout, stderr }) => expect.fail(stdout + stderr));
}

/** With no skipLibCheck. Only the types that `types` names are there, and they are not the project's. */
function compile(files: string[], options: object) {
  const strict = { strict: true, exactOptionalPropertyTypes: true, noEmit: true, target: "ES2022", lib: ["ES2022"] };
  const compilerOptions = { ...strict, skipDefaultLibCheck: true, module: "NodeNext", types: [], ...options };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  return run(project, resolve("node_modules/.bin/tsc"));
}

let source: Awaited<ReturnType<typeof createSource>>;
let fromTarball: string;

beforeAll(async () => {
  chmodSync(folder, 0o755);
  source = await createSource(folder);
  fromTarball = await source.install("tarball", readmeCommand('"$(npm pack -s)"'));
  mkdirSync(join(project, "node_modules"), { recursive: true });
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  symlinkSync(join(fromTarball, "lib/node_modules/orcr"), join(project, "node_modules/orcr"));
  cpSync("node_modules/zod", join(project, "node_modules/zod"), { recursive: true });
}, INSTALL_MS);

afterAll(() => rmSync(folder, { recursive: true }));

/** The README's own `npm install` that ends in these words. */
function readmeCommand(end: string) {
  const readme = readFileSync("README.md", "utf8");
  const line = readme.split("\n").find((one) => one.includes(end)) ?? expect.fail(`The README has no ${end}`);
  return line.slice(line.indexOf("npm install"), line.indexOf(end) + end.length);
}

async function expectTurnFrom(prefix: string) {
  const world = await createWorld({ newHome: true });
  symlinkSync(join(prefix, "bin/orcr"), join(world.bin, "orcr"));
  // The agent's own `orcr` shows which files the runner was started from.
  const { text } = await world.ok("agent ask -a mock", '@say hello\n@sh cat "$(command -v orcr)"');
  expect(text).toMatch(/^hello\n/);
  expect(text).toContain(join(prefix, "lib/node_modules/orcr/dist"));
}

test("a packed tarball installs as the README says, and runs a turn", () => expectTurnFrom(fromTarball));

test("a git URL installs as the README says, and runs a turn", { timeout: INSTALL_MS }, async () => {
  await expectTurnFrom(await source.install("git", readmeCommand("git+URL").replace("URL", source.url)));
});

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
