import { describe, expect, test } from "vitest";
import { wrapped } from "../support/wrapped.js";

/** Passes its input on, but ends a write in the middle of each 🙂, and adds a line of 20 MB. */
const GARBLE = `
(async () => {
  const write = (bytes) => new Promise((done) => process.stdout.write(bytes, () => setTimeout(done, 20)));
  await write(JSON.stringify({ type: "unheard_of", filler: "x".repeat(20 * 2 ** 20) }) + "\\n");
  for await (let chunk of process.stdin) {
    for (let at; (at = chunk.indexOf("🙂")) !== -1; chunk = chunk.subarray(at + 2)) await write(chunk.subarray(0, at + 2));
    process.stdout.write(chunk);
  }
})();`;

describe.each(["claude", "codex"])("%s", (provider) => {
  test("a 20 MB line, split characters, a child on its stdout and never exiting don't hold up the result", async () => {
    const world = await wrapped(provider, `trap '' TERM; sleep 1000 & ${provider} "$@" | node garble.js; sleep 1000`);
    world.write("garble.js", GARBLE);
    expect(await world.ok("agent ask", "a🙂b")).toMatchObject({ status: "completed", text: "a🙂b" });
    await expect.poll(world.processes).toEqual([]);
  });

  test("exit code 0 without a word is a failure, though a child still holds its stdout", async () => {
    const world = await wrapped(provider, "sleep 1000 & echo 'see you' >&2");
    const { error, result } = await world.fails("agent_failed", "agent ask hello");
    expect(error.message).toContain("exited with code 0 before it ended its turn: see you");
    expect(result.native_status).toBe("unknown");
  });
});

test("a provider that closes its output and stays has failed", async () => {
  const world = await wrapped("claude", "exec sleep 1000 >&-");
  expect((await world.fails("agent_failed", "agent ask hello")).error.message).toContain("closed its output");
});
