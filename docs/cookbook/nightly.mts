// Reviews the commits since its last run, and keeps what it found in the loop's scratch space.
// Usage: orcr loop create nightly "0 3 * * *" --timeout 1h -- npx tsx nightly.mts
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { loopNameFrom, orcr } from "orcr";

const { ORCR_LOOP_DATA_DIR: scratch, ORCR_PATH: run } = process.env;
if (!scratch || !run) throw new Error("Run this as a loop: see its first lines.");
const [notes, mark] = [`${scratch}/notes.md`, `${scratch}/reviewed`];
const read = (file: string) => (existsSync(file) ? readFileSync(file, "utf8").trim() : "");
const git = (...args: string[]) => execFileSync("git", args, { encoding: "utf8", maxBuffer: 8_000_000 }).trim();

const head = git("rev-parse", "HEAD");
const commits = read(mark) ? git("log", "--patch", `${read(mark)}..${head}`) : git("show", head);

if (commits === "") console.log(`${loopNameFrom(run)}: nothing new.`);
else {
  const { text } = await orcr.agent.ask({
    profile: "reviewer",
    failBlocked: true,
    prompt: `Report the risks in these commits that your notes lack.\n\nNotes:\n${read(notes)}\n\n${commits}`,
  });
  // The mark moves last, so the commits of a night that fails are reviewed the next night.
  console.log(text);
  appendFileSync(notes, `${text}\n`);
  writeFileSync(mark, head);
}
