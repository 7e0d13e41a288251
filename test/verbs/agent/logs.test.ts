import { appendFileSync, chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld, type World } from "../../support/world.js";

const texts = (messages) => messages.map(({ text }) => text);

/** Gives the transcript of an agent `a` that has answered "hello". */
async function answered(world: World) {
  await world.ok("agent ask --name a hello");
  return (await world.ok("agent logs a")).path;
}

test("it gives the conversation in order, with tool calls and tokens", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a", "@sh echo 3 files\n@say All good");
  await expectGolden(world, "agent/logs.json", (await world.orcr("agent logs a")).envelope);
  const { result, lines, warnings } = await world.orcr("agent logs a --tail 2 --stream");
  expect(result).toMatchObject({ omitted: 2, messages: [{ role: "tool" }, { text: "3 files\nAll good" }] });
  expect([lines.map(({ message }) => message), warnings]).toEqual([result.messages, []]);
});

test("--follow streams each message once, until the turn is over", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a", `${gate.prompt}\n@say done`);
  const following = world.start("agent logs a --follow");
  await expect.poll(() => following.lines().length).toBe(2);
  gate.open();
  const { lines, result } = await following.outcome();
  expect(lines.map(({ message }) => message.role)).toEqual(["user", "assistant", "tool", "assistant"]);
  expect(result.messages.at(-1).text).toBe("done");
});

test("--last-response waits for the file to catch up, and never passes off an older answer", async () => {
  const world = await createWorld();
  const path = await answered(world);
  const stale = readFileSync(path);
  await world.ok("agent resume a hello");
  const rest = readFileSync(path).subarray(stale.length);
  writeFileSync(path, Buffer.concat([stale, rest.subarray(0, -20)]));

  world.configure({ transcript_freshness_timeout_ms: 50 });
  await world.fails("transcript_unavailable", "agent logs a --last-response");

  world.configure({ transcript_freshness_timeout_ms: 100_000 });
  const waiting = world.start("agent logs a --last-response");
  await world.ok("agent logs a");
  appendFileSync(path, rest.subarray(-20));
  expect((await waiting.outcome()).result.text).toBe("hello");
});

test("--last-response says when a later turn has no answer yet", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a", "@ask Go on?");
  await world.fails("transcript_unavailable", "agent logs a --last-response");
  await world.ok("agent answer a yes");
  await world.ok("agent resume a", "@ask Again?");
  const { result, warnings } = await world.orcr("agent logs a --last-response");
  expect([result.text, warnings]).toEqual(["yes", ["This is the answer of turn 1. Turn 2 is blocked."]]);
});

test("damaged lines are skipped, and a file that is closed or gone is transcript_unavailable", async () => {
  const world = await createWorld();
  const path = await answered(world);
  appendFileSync(path, Buffer.from('null\n\n{"type":"user"}\n\xff\0{"cut', "latin1"));
  expect(texts((await world.ok("agent logs a")).messages)).toEqual(["hello", "hello"]);
  chmodSync(path, 0);
  await world.fails("transcript_unavailable", "agent logs a");
  rmSync(path);
  await world.fails("transcript_unavailable", "agent logs a --last-response");
});

test("a 200 MB transcript is read in a heap far smaller than it", async () => {
  const world = await createWorld();
  const path = await answered(world);
  const own = readFileSync(path);
  const filler = `${JSON.stringify({ type: "user", message: { content: "x".repeat(2 ** 20) } })}\n`;
  writeFileSync(path, "");
  for (let megabytes = 0; megabytes < 200; megabytes++) appendFileSync(path, filler);
  appendFileSync(path, own);
  const heapOf = (megabytes: number) => ({ env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` } });

  expect((await world.ok("agent logs a --last-response", heapOf(48))).text).toBe("hello");
  expect(await world.ok("agent logs a --tail 2", heapOf(48))).toMatchObject({ omitted: 200 });
  const { result, warnings } = await world.orcr("agent logs a", heapOf(150));
  expect([result.omitted, result.messages.length]).toEqual([169, 33]);
  expect(warnings).toEqual([expect.stringContaining("--stream")]);
});
