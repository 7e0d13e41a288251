import { growth, timed, writeFiles } from "../growth.js";
import { onMachine, type Section } from "../measure.js";

const part: Section = (stage) =>
  onMachine(stage, {}, async function* ({ orcr, exec, mkdir, quiet }) {
    let folders = 0;
    const files = ({ changes }) => changes.files.length;
    async function turn(prompt: string, size: number) {
      const name = `w${folders++}`;
      const argv = ["orcr", "agent", "ask", "--name", name, "--cwd", mkdir(name), "--prompt-file", "-"];
      const time = await timed(async () => JSON.parse(await exec(argv, prompt)).result, files, size);
      await quiet();
      return { name, time };
    }
    await turn("hello", 0);

    yield* growth(9000, async (size) => {
      const calls = Array.from({ length: size }, (_, at) => `@write src/folder-${at % 50}/file-${at}.txt ${at}`);
      return { "A turn with {} calls of an edit tool": (await turn(calls.join("\n"), size)).time };
    });

    yield* growth(40_000, async (size) => {
      const { name, time } = await turn(`@sh ${writeFiles(size, "out")}`, size);
      return {
        "A turn whose one command writes {} files": time,
        "`agent diff` of {} files": await timed(() => orcr("agent diff", name), files, size),
        "`agent undo` of {} files": await timed(
          () => orcr("agent undo", name),
          ({ files }) => files.length,
          size,
        ),
      };
    });
  });

export default part;
