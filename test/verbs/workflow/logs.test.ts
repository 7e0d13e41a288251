import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it gives the output of every execution, or its last lines", async () => {
  const world = await createRunWorld();
  world.save("w", "printf 'no newline' >&2; test -e mended");
  await world.orcr("workflow run w");
  world.write("mended", "");
  await world.ok("workflow resume w");
  await world.golden("workflow/logs.json", (await world.orcr("workflow logs w")).envelope);
  expect(await world.ok("workflow logs w --tail 2")).toMatchObject({
    text: expect.stringMatching(/^no newline\n.* completed\.\n$/),
    truncated: true,
  });
});

test("--follow streams each line once, and ends with the run", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", `echo before; printf hal; ${gate.line}; echo f; echo after`);
  await world.ok("workflow run w --detach");
  const follower = world.start("workflow logs w --follow");
  await expect.poll(() => follower.lines().at(-1)?.text).toBe("before");
  gate.open();
  const { lines, result } = await follower.outcome();
  expect(lines.map((line) => line.text).slice(1, -1)).toEqual(["before", "half", "after"]);
  expect(lines.map((line) => `${line.text}\n`).join("")).toBe(result.text);
});

test.each([
  { megabytes: 33, warnings: [] },
  { megabytes: 100, warnings: [expect.stringContaining("lines may be missing")] },
])("a follower that falls $megabytes MB behind loses no line without saying so", async ({ megabytes, warnings }) => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  const flood = `python3 -c 'for n in range(${megabytes * 2}): print(str(n).ljust(2 ** 19))'`;
  world.save("w", `echo before; ${gate.line}; ${flood}`);
  await world.ok("workflow run w --detach");
  const follower = world.start("workflow logs w --follow");
  await expect.poll(() => follower.lines().at(-1)?.text).toBe("before");
  follower.child.kill("SIGSTOP");
  gate.open();
  await world.ok("workflow wait w");
  follower.child.kill("SIGCONT");
  const { lines, envelope } = await follower.outcome();
  const numbers = lines.slice(2, -1).map(({ text }) => Number(text));
  expect(envelope.warnings).toEqual(warnings);
  expect(numbers.at(-1)).toBe(megabytes * 2 - 1);
  if (warnings.length === 0) expect(numbers).toEqual([...Array(megabytes * 2).keys()]);
  expect(envelope.result.truncated).toBe(true);
});
