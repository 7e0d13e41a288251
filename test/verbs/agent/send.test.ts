import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../../src/contract/limits.js";
import { idle, lastTurn, working } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { kill } from "../../support/machine.js";
import { connectMcp } from "../../support/mcp-client.js";
import { editStore } from "../../support/store.js";
import { createWorld } from "../../support/world.js";

test("an idle agent starts a turn on the message, which names its sender", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  await idle(world, "reader");
  const blocker = await working(world, "blocker");
  await expectGolden(world, "agent/send.json", (await world.orcr("agent send reader hello")).envelope);
  blocker.open();
  expect(await lastTurn(world, "reader")).toMatchObject({ origin: "mail", text: "[message from main]\nhello" });
});

test("a busy agent gets its messages next, in order, by path or by id", async () => {
  const world = await createWorld();
  const [reader, { as }] = await Promise.all([working(world, "team/reader"), idle(world, "team/writer")]);
  expect(await world.ok("agent send reader one", as)).toMatchObject({ disposition: "queued", delivery: "not_sent" });
  await world.ok("agent send", reader.id, "two");
  reader.open();
  expect(await lastTurn(world, "team/reader")).toMatchObject({
    turn_number: 2,
    text: "[message from /team/writer]\none\n\n[message from main]\ntwo",
  });
});

test("--now joins the running turn", async () => {
  const world = await createWorld();
  const reader = await working(world, "reader");
  expect(await world.ok("agent send reader --now also")).toMatchObject({
    disposition: "joined_turn",
    delivery: "confirmed",
  });
  reader.open();
  expect(await lastTurn(world, "reader")).toMatchObject({
    turn_number: 1,
    text: expect.stringMatching(/main]\nalso$/),
  });
});

test("a mailbox holds 64 messages, however many senders race, and --wait waits for room", async () => {
  const world = await createWorld();
  const reader = await working(world, "reader");
  const servers = await Promise.all([connectMcp(world), connectMcp(world)]);
  const sends = Array.from({ length: 70 }, (_, at) =>
    servers[at % 2].call("agent_send", { target: "reader", prompt: `${at}` }),
  );
  const errors = (await Promise.all(sends)).flatMap(({ error }) => error ?? []);
  expect(errors).toMatchObject(Array(6).fill({ code: "mailbox_full", retryable: true }));
  await world.fails("mailbox_full", "agent send reader --wait 1ms late");
  const waiting = world.start("agent send reader --wait 5m patient");
  expect((await world.ok("inbox", reader.as)).messages).toHaveLength(64);
  expect((await waiting.outcome()).result.disposition).toBe("queued");
});

test("a key's message that must be sent again waits for room without waking everyone", async () => {
  const world = await createWorld();
  await working(world, "reader");
  const { id } = await world.ok("agent send reader --key k again");
  editStore(world, `UPDATE inputs SET state = 'dropped' WHERE id = ${id}`);
  await world.ok("agent send reader", "x".repeat(LIMITS.mailbox_bytes));
  await world.fails("mailbox_full", "agent send reader --key k --wait 2s again");
  // Its one try came before the wait.
  expect(Date.now() - statSync(`${world.orcrHome}/bell`).mtimeMs).toBeGreaterThan(1000);
});

test("it revives an agent that ended well, unless its path is taken", async () => {
  const world = await createWorld();
  const { agent } = await world.ok("agent ask --name reader first");
  await world.ok("agent send reader", "@recall");
  expect(await lastTurn(world, "reader")).toMatchObject({ continuity: "verified", text: "[message from main]\nfirst" });
  await idle(world, "reader");
  await world.fails("path_in_use", "agent send", agent.id, "hi");
});

test("mail survives the crash of its reader, which takes no more until it is recovered", async () => {
  const world = await createWorld();
  await working(world, "reader");
  await world.ok("agent send reader kept");
  for (const { pid } of world.processes()) kill(pid);
  await world.fails("agent_lost", "agent wait reader");
  await world.fails("invalid_state", "agent send reader refused");
  await world.ok("agent resume reader --recover", "go on");
  expect((await lastTurn(world, "reader")).text).toBe("[message from main]\nkept");
});
