import { readdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { buildStage } from "../support/stage.js";
import type { Figure, Section } from "./measure.js";

// `npm run bench -- NAME…` runs only those sections. ROUNDS sets how often each thing is measured.

const all = readdirSync("test/bench/sections").map((file) => file.replace(/\.ts$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const stage = buildStage();

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. N is the time of \`node -e 0\`.\n`);
console.log("| What | Measured | Target | Medians |\n| --- | --- | --- | --- |");
try {
  for (const name of chosen) {
    const section: Section = (await import(`./sections/${name}.js`)).default;
    for await (const figure of section(stage)) console.log(row(figure));
  }
} finally {
  rmSync(stage, { recursive: true });
}

function row({ what, value, unit, atMost, atLeast, detail = "" }: Figure) {
  const missed = value > (atMost ?? Number.POSITIVE_INFINITY) || value < (atLeast ?? Number.NEGATIVE_INFINITY);
  const target = atMost !== undefined ? `≤ ${atMost}` : atLeast !== undefined ? `≥ ${atLeast}` : "";
  return `| ${what} | ${Number(value.toFixed(2))} ${unit} | ${target}${missed ? " **missed**" : ""} | ${detail} |`;
}
