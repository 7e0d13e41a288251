import { describe, expect, test } from "vitest";
import { blockedOn } from "../../src/contract/session.js";
import { eventsOf } from "../conformance/trial.js";
import { createWorld, type World } from "../support/world.js";

/** Resolves once the message has come to that state. `outcome` is the verb's, which may wait for the turn. */
async function sendNow(world: World, text: string, state: string) {
  const count = async () => (await eventsOf(world, "a", "mail")).filter((mail) => mail.state === state).length;
  const before = await count();
  const sending = world.start("agent send a --now", text);
  await expect.poll(count).toBeGreaterThan(before);
  return sending;
}

async function expectEachHeardOnce(world: World, texts: string[]) {
  expect((await world.ok("agent wait a")).turns).toMatchObject([{ status: "completed" }]);
  const { messages } = await world.ok("agent logs a");
  const heard = messages.flatMap(({ role, text }) => (role === "user" ? (text.match(/note-\d+/g) ?? []) : []));
  expect(heard.sort()).toEqual(texts.toSorted());
  expect(messages.at(-1).role).toBe("assistant");
}

describe.each(["claude", "codex"])("on %s", (provider) => {
  /** The model's first reply is held back until `release`. */
  async function setUp() {
    const world = await createWorld({ programs: [provider] });
    let release: (intercepted: false) => void;
    world.model.intercept = () => {
      world.model.intercept = null;
      return new Promise((resolve) => {
        release = resolve;
      });
    };
    const writing = () => expect.poll(() => world.model.requests.length).toBe(1);
    return { world, writing, release: () => release(false) };
  }

  test("a message during the final reply joins the turn, and one just after it starts the next", async () => {
    const { world, writing, release } = await setUp();
    const check = world.gate();
    await world.ok("agent run --name a --check", check.prompt.replace("@sh ", ""), "hello");
    await writing();
    const during = await sendNow(world, "note-1", "sent");
    release();
    await check.reached();
    expect((await during.outcome()).result).toMatchObject({ disposition: "joined_turn", turn_number: 1 });

    const after = await sendNow(world, "note-2", "pending");
    check.open();
    expect((await after.outcome()).result.disposition).not.toBe("joined_turn");
    await expectEachHeardOnce(world, ["note-1", "note-2"]);
  });

  test("a message that an interrupt overtakes is still heard", async () => {
    const { world, writing } = await setUp();
    const gate = world.gate();
    world.model.intercept = null;
    await world.ok("agent run --name a", gate.prompt);
    await writing();
    await gate.reached();
    await sendNow(world, "note-1", "sent");
    await world.ok("agent interrupt a");
    await expectEachHeardOnce(world, ["note-1"]);
  });
});

test.each(["mock", "claude", "codex"])(
  "on %s messages that race with the ends of turns are heard once",
  async (name) => {
    const world = await createWorld({ programs: name === "mock" ? [] : [name] });
    await world.ok("agent run --name a hello");
    const notes = Array.from({ length: 6 }, (_, number) => `note-${number}`);
    const sendAll = async (flags: string, texts: string[]) => {
      for (const text of texts) await world.ok(`agent send a ${flags}`, text);
    };
    await Promise.all([sendAll("--now", notes.slice(0, 3)), sendAll("", notes.slice(3))]);
    await expectEachHeardOnce(world, notes);
  },
);

/** A line of shell with which a stand-in for the mock emits these events in one write. */
const say = (...events: object[]) => `echo '${events.map((event) => JSON.stringify(event)).join("\n")}'`;
const ask = (tool: string) => say({ type: "blocked", blocked: blockedOn("permission", "May I?", { tool }) });

test("a tool call that comes in one burst with a withdrawal finds the agent back at work", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const burst = say({ type: "unblocked" }, { type: "tool_call", id: "1", name: "dig", input: {} });
  const script = [ask("dig"), gate.prompt.replace("@sh ", ""), burst, "cat > heard"].join("\n");
  world.configure({ providers: { mock: { command: ["sh", "-c", script] } } });
  await world.ok("agent ask --name a hello");
  gate.open();
  await expect
    .poll(async () => (await world.ok("agent inspect a")).events.map(({ type }) => type))
    .toContain("tool_call");
  expect(await world.agent("a")).toMatchObject({ status: "working", activity: { kind: "tool", detail: "dig" } });
});

test("an approval of a request that is then withdrawn never goes to the next one", async () => {
  const world = await createWorld();
  const [withdrawal, slot] = [world.gate("withdrawal"), world.gate("slot")];
  const script = [ask("first"), withdrawal.prompt.replace("@sh ", ""), say({ type: "unblocked" }), ask("second")];
  const command = ["sh", "-c", [...script, `grep -m1 '"answer"' > heard`].join("\n")];
  world.configure({ max_live: 1, providers: { mock: { command } } });
  await world.ok("agent ask --name a hello");
  world.configure({ max_live: 1 });
  await world.ok("agent run --name other", slot.prompt);
  await world.ok("agent answer a --allow --wait 0");
  withdrawal.open();
  await world.untilAgent("a", { status: "blocked" });
  slot.open();
  await world.fails("agent_failed", "agent answer a --deny");
  expect(JSON.parse(world.read("heard")).answer.allow).toBe(false);
});

test("a message that is due while the turn's end is already on its way starts the next turn", async () => {
  const world = await createWorld();
  const gate = world.gate();
  // The runner hears at one stroke that the prompt was taken, which lets mail join, and that the turn is over.
  const atOneStroke = `sed -n 'H; /"ended"/ { g; p; q; }'`;
  const script = `${gate.prompt.replace("@sh ", "")}; node ${world.stage}/dist/mock.cjs | ${atOneStroke}`;
  world.configure({ providers: { mock: { command: ["sh", "-c", script] } } });
  await world.ok("agent run --name a hello");
  await gate.reached();
  const sending = await sendNow(world, "note-1", "pending");
  gate.open();
  expect((await sending.outcome()).result).toMatchObject({ disposition: "started_turn", turn_number: 2 });
  await expectEachHeardOnce(world, ["note-1"]);
});
