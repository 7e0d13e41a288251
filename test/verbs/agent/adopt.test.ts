import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { idle } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { takeSeat } from "../../support/seat.js";
import { createWorld } from "../../support/world.js";
import { beginMockSession } from "../../transfer/machines.js";

test("it makes an idle agent, once, that can be read, messaged and forked", async () => {
  const world = await createWorld();
  const adopt = `agent adopt -a mock --session ${beginMockSession(world, "before orcr")}`;
  const first = await world.orcr(`${adopt} --path fix/login --permissions read_only --key k`);
  await expectGolden(world, "agent/adopt.json", first.envelope);
  const { id } = first.result.agent;
  expect(await world.ok(`${adopt} --key k`)).toMatchObject({ agent: { id }, replayed: true });
  expect((await world.ok("agent logs fix/login")).messages).toMatchObject([{ text: "before orcr" }]);
  expect((await world.ok("agent fork fix/login --name copy @recall")).text).toBe("before orcr");
  await world.ok("agent send fix/login hello");
  expect((await world.ok("agent wait fix/login")).turns).toMatchObject([{ continuity: "verified" }]);

  await world.ok("agent kill fix/login");
  expect((await world.fails("invalid_state", adopt)).error.details).toMatchObject({ id, path: "fix/login" });
});

test("a person can attach to it before it has had a turn", async () => {
  const world = await createWorld();
  await world.ok("agent adopt -a mock --name a --session", beginMockSession(world, "before orcr"));
  const seat = await takeSeat(world, { width: 140, height: 40 });
  await seat.enter("orcr agent attach a");
  await seat.sees("mock>");
  await seat.enter("@recall");
  await seat.sees("mock: before orcr");
});

test("it refuses a session that is not there, an id that is a path, and a caller below bypass", async () => {
  const world = await createWorld();
  const id = beginMockSession(world, "private");
  await world.fails("not_found", "agent adopt -a mock --session", randomUUID());
  await world.fails("invalid_input", "agent adopt -a mock --session", `../.orcr-mock/${id}`);
  await world.fails("not_permitted", "agent adopt -a mock --session", id, (await idle(world, "a")).as);
  expect((await world.ok("agent ls --all")).agents).toMatchObject([{ path: "a" }]);
});
