import { rmSync } from "node:fs";
import { join } from "node:path";
import { installTampered } from "../../support/tamper.js";
import { COMMIT } from "../growth.js";
import { interleave, ms, onMachine, type Section } from "../measure.js";

// The time that snapshots add to a turn which changes one of 20,000 files, beside a turn that is made to take none.

const FILL = `const fs = require("node:fs");
for (let folder = 0; folder < 1000; folder++) {
  const path = "p" + (folder % 40) + "/d" + folder;
  fs.mkdirSync(path, { recursive: true });
  for (let file = 0; file < 20; file++) fs.writeFileSync(path + "/f" + file, (folder + " " + file + "\\n").repeat(300));
}`;

const changes: Section = (stage) =>
  onMachine(stage, { programs: ["claude", "codex"] }, async function* (bench) {
    const { exec, quiet, orcrHome } = bench;
    await exec(["node", "-e", FILL]);
    await exec(["sh", "-c", `${COMMIT} && git gc -q && sleep 1 && git status`]);
    installTampered(bench, {
      edits: [[/function watchFiles\(.*?\)\{/, `$&if(require("fs").existsSync(process.env.HOME+"/unwatched"))return;`]],
    });
    for (const provider of ["claude", "codex", "mock"]) {
      const turn = async (watched: boolean) => {
        if (watched) rmSync(join(bench.home, "unwatched"), { force: true });
        else bench.write("../unwatched", "");
        const before = bench.read("p0/d0/f0");
        const start = performance.now();
        const output = await exec(["orcr", "agent", "ask", "-a", provider, "@sh echo more >> p0/d0/f0"]);
        const time = performance.now() - start;
        if (bench.read("p0/d0/f0") === before) throw new Error(`The turn wrote nothing: ${output}`);
        if (JSON.parse(output).result.changes.files.length !== Number(watched))
          throw new Error(`Wrong changes: ${output}`);
        return time;
      };
      const { status, unwatched, ...times } = await interleave(
        {
          status: () => exec(["git", "status"]),
          unwatched: () => turn(false),
          "A folder's first turn": () => {
            rmSync(join(orcrHome, "snapshots/folders"), { recursive: true, force: true });
            return turn(true);
          },
          "A later turn": () => turn(true),
        },
        { between: quiet },
      );
      for (const [what, time] of Object.entries(times)) {
        const detail = `${ms(time)}; with no snapshot ${ms(unwatched)}; git status ${ms(status)}`;
        yield {
          what: `${what} on ${provider}`,
          value: (time - unwatched) / status,
          unit: "× git status",
          atMost: 2,
          detail,
        };
      }
    }
  });

export default changes;
