import { rmSync } from "node:fs";
import { installTampered } from "../../support/tamper.js";
import { growth, SIZE, timed } from "../growth.js";
import { onMachine, type Section } from "../measure.js";

const MEGABYTES = 50;
const LINE = "the quick brown fox jumps over the lazy dog";
/** Each of orcr's programs leaves its peak RSS, in kB, in a file with its name. */
const NOTE_PEAK = `process.on("exit", () => {
  const [fs, path] = [require("fs"), require("path")];
  const [, peak] = /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
  fs.writeFileSync(process.env.HOME + "/" + path.basename(process.argv[1], ".cjs") + ".peak", peak);
})`;
const READERS = ["agent wait", "agent wait --format text", "agent wait --brief", "agent logs"];

const part: Section = (stage) =>
  onMachine(stage, {}, async function* (bench) {
    const { orcr, exec, read, quiet, home } = bench;
    installTampered(bench, { prelude: NOTE_PEAK });
    let agents = 0;
    async function ask(bytes: number) {
      const prompt = `@sh yes '${LINE}' | head -c ${bytes - 1}; echo .`;
      const answer = () => orcr("agent ask --name", `a${++agents}`, prompt);
      return timed(answer, ({ text }) => text.length, bytes).finally(quiet);
    }
    function peakOf(program: string) {
      const peak = Number(read(`${home}/${program}.peak`)) * 1024;
      rmSync(`${home}/${program}.peak`);
      return peak;
    }
    async function peaks(bytes: number) {
      await ask(bytes);
      const found: Record<string, number> = { "the runner": peakOf("runner"), "`agent ask`": peakOf("orcr") };
      for (const verb of READERS) {
        await exec(["orcr", ...verb.split(" "), `a${agents}`]);
        found[`\`${verb}\``] = peakOf("orcr");
      }
      return found;
    }
    // The first round fills the code cache.
    await peaks(10);
    const bytes = MEGABYTES * SIZE * 1e6;
    const [short, long] = [await peaks(10), await peaks(bytes)];
    const mb = (size: number) => `${Math.round(size / 1e6)} MB`;
    for (const [who, peak] of Object.entries(long)) {
      const what = `The memory that an answer of ${mb(bytes)} adds to ${who}`;
      const detail = `${mb(peak)}; ${mb(short[who])}`;
      yield { what, value: (peak - short[who]) / bytes, unit: "× its size", detail };
    }
    yield* growth(MEGABYTES * 1e6, async (size) => ({ "A turn that answers with {} bytes": await ask(size) }));
  });

export default part;
