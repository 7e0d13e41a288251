import { COMMIT, growth, timed, writeFiles } from "../growth.js";
import { onMachine, type Section } from "../measure.js";

const part: Section = (stage) =>
  onMachine(stage, {}, async function* ({ orcr, exec, mkdir, quiet }) {
    let repositories = 0;
    /** Has so many agents work in worktrees of a new repository, and times the landing of them all. */
    async function land(agents: number, prompt: string) {
      const path = `r${repositories++}`;
      const cwd = mkdir(path);
      await exec(["sh", "-c", `cd ${cwd} && touch first && ${COMMIT}`]);
      const items = Array.from({ length: agents }, (_, at) => `${at}\n`).join("");
      await exec(["orcr", "fanout", "--path", path, "--cwd", cwd, "--worktree", "--items", "-", "-p", prompt], items);
      await quiet();
      const landed = ({ landings }) => landings.filter(({ status }) => status === "landed").length;
      return timed(() => orcr("agent land", `${path}/*`), landed, agents);
    }
    await land(1, "@write {item} done");
    yield* growth(20_000, async (size) => ({
      "`agent land` of {} new files": await land(1, `@sh ${writeFiles(size, "out{item}")}`),
    }));
    yield* growth(50, async (size) => ({ "`agent land` of {} agents": await land(size, "@write {item} done") }));
  });

export default part;
