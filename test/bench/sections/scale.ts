import { readdirSync } from "node:fs";
import type { Section } from "../measure.js";

// Each file in test/bench/scale is one part. `PARTS="NAME NAME"` runs only those.

const scale: Section = async function* (stage) {
  const all = readdirSync("test/bench/scale").map((file) => file.replace(/\.ts$/, ""));
  for (const name of process.env.PARTS?.split(" ") ?? all) {
    const part: Section = (await import(`../scale/${name}.js`)).default;
    yield* part(stage);
  }
};

export default scale;
