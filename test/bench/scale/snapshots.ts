import { COMMIT, growth, timed } from "../growth.js";
import { onMachine, type Section } from "../measure.js";

/** The files have few contents between them, so that git is quick to commit them. */
const FILL = `const fs = require("node:fs");
const [, root, count] = process.argv;
for (let file = 0; file < count; file++) {
  const folder = root + "/p" + Math.floor(file / 2000) + "/d" + Math.floor(file / 50);
  if (file % 50 === 0) fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(folder + "/f" + (file % 50), (file % 997) + "\\n");
}`;

const part: Section = (stage) =>
  onMachine(stage, {}, async function* ({ orcr, exec, mkdir, quiet }) {
    let folders = 0;
    async function turns(size: number, kind: "tracked" | "untracked") {
      const cwd = mkdir(`w${folders++}`);
      await exec(["node", "-e", FILL, cwd, String(size)]);
      // git reads again each file that is as new as its index.
      await exec(["sh", "-c", `cd ${cwd} && ${kind === "tracked" ? `sleep 1 && ${COMMIT}` : "git init -q"}`]);
      const ask = () => orcr("agent ask --cwd", cwd, "@sh echo more >> p0/d0/f0");
      const turn = () => timed(ask, ({ changes }) => changes.files.length, 1).finally(quiet);
      return {
        [`A folder's first turn, among {} ${kind} files`]: await turn(),
        [`A later turn, among {} ${kind} files`]: await turn(),
      };
    }
    await orcr("agent ask hello");
    await quiet();
    yield* growth(200_000, (size) => turns(size, "tracked"));
    yield* growth(50_000, (size) => turns(size, "untracked"));
  });

export default part;
