import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../../src/contract/limits.js";
import { Database } from "../../../src/store/database.js";
import { type Bench, type Figure, median, ms, onMachine, type Section } from "../measure.js";

// orcr's code finds SQLite's addon as a CommonJS bundle does.
globalThis.require ??= createRequire(import.meta.url);

const RELEASE = { version: "0.1.0", commit: "3316a66873b05b3f4d646c7df10dbf0b40d16ac7" };
const { items: MOST } = LIMITS;
const VERBS = {
  fanout: ["fanout", "--path", "f", "--items", "-", "--wait", "0", "-p", "{item}\n@sleep 1h"],
  kill: ["agent", "kill", "f/*"],
  rm: ["agent", "rm", "f/*"],
};
const MACHINE = { config: { max_live: 2 } };

const part: Section = async function* (stage) {
  const release = buildRelease(stage);
  const few = await timesOf(stage, "orcr", MOST / 10, ["fanout", "kill", "rm"]);
  const many = await timesOf(stage, "orcr", MOST, ["fanout", "kill", "rm"]);
  const old = await timesOf(stage, release, MOST, ["fanout", "kill"]);
  yield {
    what: `Queueing ${MOST} items and killing them, beside ${RELEASE.version}`,
    value: (many.fanout + many.kill) / (old.fanout + old.kill),
    unit: "×",
    atMost: 0.25,
    detail: `${ms(many.fanout)} and ${ms(many.kill)}; ${ms(old.fanout)} and ${ms(old.kill)}`,
  };
  for (const verb of Object.keys(VERBS)) {
    const what = `\`${verb}\` of ${MOST}, beside ${MOST / 10}`;
    yield { what, value: many[verb] / few[verb], unit: "×", atMost: 10, detail: `${ms(many[verb])}; ${ms(few[verb])}` };
  }
  yield* onMachine(stage, MACHINE, otherWrites);
};

/** Builds the release from this repository's history, with the packages that are installed now. Gives its program. */
function buildRelease(stage: string) {
  const { version, commit } = RELEASE;
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`]).status !== 0)
    throw new Error(`This clone lacks ${commit}, which is orcr ${version}. Try \`git fetch --unshallow\`.`);
  // Within the stage, the built files find its copy of SQLite.
  const [source, dist] = [join(stage, `source-${version}`), join(stage, `dist-${version}`)];
  mkdirSync(source);
  execFileSync("tar", ["-x", "-C", source], {
    input: execFileSync("git", ["archive", commit], { maxBuffer: 2 ** 30 }),
  });
  symlinkSync(realpathSync("node_modules"), join(source, "node_modules"));
  execFileSync("node_modules/.bin/tsx", ["scripts/build.ts", dist], { cwd: source, stdio: "inherit" });
  return join(dist, "orcr.cjs");
}

/** Times the verbs one after another, on a new machine. */
async function timesOf(stage: string, program: string, count: number, verbs: string[]) {
  const times: Record<string, number> = {};
  const measure = async function* (bench: Bench): AsyncIterable<Figure> {
    await bench.exec([program, "tick"]);
    for (const what of verbs) {
      const start = performance.now();
      await bench.exec([program, ...VERBS[what]], "x\n".repeat(count));
      yield { what, value: performance.now() - start, unit: "ms" };
    }
  };
  for await (const { what, value } of onMachine(stage, MACHINE, measure)) times[what] = value;
  return times;
}

async function* otherWrites(bench: Bench): AsyncIterable<Figure> {
  await bench.orcr("tick");
  for (const [verb, words] of Object.entries(VERBS)) {
    const waits = await waitsBeside(bench, bench.exec(["orcr", ...words], "x\n".repeat(MOST)));
    const what = `The longest wait of another write, beside \`${verb}\` of ${MOST}`;
    const detail = `${ms(median(waits))} of ${waits.length} writes`;
    yield { what, value: Math.max(...waits), unit: "ms", atMost: 1000, detail };
  }
}

/** Takes the store's write lock as a verb would, again and again while `work` goes on. Gives how long each took. */
async function waitsBeside(bench: Bench, work: Promise<unknown>) {
  const waits: number[] = [];
  const over = work.then(() => true);
  const store = new Database(join(bench.orcrHome, "orcr.db"), { readonly: false });
  try {
    while (!(await Promise.race([over, sleep(Math.random() * 100, false)]))) {
      const start = performance.now();
      store.write(() => {});
      waits.push(performance.now() - start);
    }
  } finally {
    store.close();
  }
  return waits;
}

export default part;
