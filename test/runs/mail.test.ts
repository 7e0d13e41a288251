import { expect, test } from "vitest";
import { restoreHome } from "../releases/home.js";
import { compile } from "../sdk/program.js";
import { createRunWorld, killEverything, type RunWorld } from "../support/runs.js";
import { editStore, withStore } from "../support/store.js";

/** Lines of a script: `tell` has an agent of its own send a message, and `mail` prints what `inbox` gives. */
const TOOLS = `tell() { orcr agent ask "@sh orcr agent send $*" >/dev/null; }
mail() { orcr inbox "$@" | jq -c '[.result.messages[].text]'; }
`;

const texts = async (world: RunWorld, flags = "") =>
  (await world.ok(`inbox ${flags}`)).messages.map(({ text }) => text);
const lines = (...batches: string[][]) => batches.map((batch) => `${JSON.stringify(batch)}\n`).join("");

test("runs that go on at once each get the mail of their own agents and descendants, and the root gets none", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save(
    "w",
    `${TOOLS} tell main $1
    orcr agent ask "@sh orcr agent ask '@sh orcr agent send main deep-$1'" >/dev/null
    tell /main up-$1; touch $1; ${gate.line}; mail`,
  );
  await world.ok("agent send main", "for the root");
  const runs = ["a", "b"].map((name) => world.ok(`workflow run w --arg ${name}`));
  await expect.poll(() => world.exists("a") && world.exists("b")).toBe(true);
  expect((await texts(world)).sort()).toEqual(["for the root", "up-a", "up-b"]);
  gate.open();
  for (const [index, name] of ["a", "b"].entries())
    expect(new Set(JSON.parse((await runs[index]).stdout))).toEqual(new Set([name, `deep-${name}`]));
  expect(await texts(world)).toEqual([]);
});

test("a resumed run reads what it read, empty-handed calls too, and then goes on to new mail", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save(
    "w",
    `${TOOLS} mail; mail --wait 1ms || echo $?; tell main one; mail --peek; mail --wait 5m; mail; tell main two; ${gate.line}; mail`,
  );
  await world.ok("workflow run w --detach");
  await gate.reached();
  await killEverything(world);
  gate.open();
  const read = `${lines([], [])}5\n${lines(["one"], ["one"], [], ["two"])}`;
  expect((await world.ok("workflow resume w")).stdout).toBe(read);
  await world.ok("agent send w late");
  expect((await world.ok("workflow resume w")).stdout).toBe(read);
  expect(await texts(world)).toEqual(["late"]);
});

test("a wait for mail that a pause cut waits again, whatever the run did meanwhile", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save(
    "w",
    `${TOOLS} orcr inbox --wait 5m > got &
    [ -e resumed ] || { until [ -e listening ]; do sleep 0.05; done; tell /main hi; ${gate.line}; }
    wait; jq -c '[.result.messages[].text]' got`,
  );
  await world.ok("workflow run w --detach");
  await expect.poll(() => withStore(world, (store) => store.prepare("SELECT 1 FROM keys").all())).toHaveLength(1);
  world.write("listening", "");
  await gate.reached();
  await world.ok("workflow pause w");
  await world.ok("agent send w late");
  world.write("resumed", "");
  expect((await world.ok("workflow resume w")).stdout).toBe(lines(["late"]));
});

test("the same text to another mailbox is a new step", async () => {
  const world = await createRunWorld();
  await world.ok("workflow run other -- true");
  world.save("w", "orcr agent send $(cat to) hello | jq .result.replayed");
  world.write("to", "main");
  await world.ok("workflow run w");
  world.write("to", "/other");
  for (const replayed of ["false\n", "true\n"]) expect((await world.ok("workflow resume w")).stdout).toBe(replayed);
});

test.each(["", "--wait 1ms"])("a run that failed for want of mail looks again: inbox %s", async (flags) => {
  const world = await createRunWorld();
  world.save(
    "w",
    `orcr inbox main ${flags} | jq -er '.result | select(.messages[0].text == "approved") | .replayed | tostring' || { orcr agent send main gave-up; exit 1; }`,
  );
  await world.fails("run_failed", "workflow run w");
  expect((await world.orcr("agent send w approved")).warnings).toEqual([expect.stringContaining("is over")]);
  expect((await world.ok("workflow resume w")).stdout).toBe("false\n");
  expect((await world.ok("workflow resume w")).stdout).toBe("true\n");
});

test("a paused run keeps its mail until it is stopped", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", gate.line);
  const { run } = await world.ok("workflow run w --detach");
  await gate.reached();
  await world.ok("workflow pause w");
  expect(await world.ok(`agent send ${run.id} hello`)).toMatchObject({
    to: run.path,
    disposition: "inbox",
    agent: null,
  });
  expect(await texts(world)).toEqual([]);
  expect((await world.inspect("w")).run.unread_messages).toBe(1);
  await world.ok("workflow stop w");
  expect(await texts(world)).toEqual(["hello"]);
});

test("to a nested run main is the run around it, which also gets what the inner one left", async () => {
  const world = await createRunWorld();
  world.save("inner", `${TOOLS} tell main own; mail; tell main left; orcr agent send main report >/dev/null`);
  world.save(
    "outer",
    `${TOOLS} orcr workflow run inner | jq -j .result.stdout; mail; orcr agent send main done >/dev/null`,
  );
  const read = lines(["own"], ["left", "report"]);
  const { stdout, run } = await world.ok("workflow run outer");
  expect(stdout).toBe(read);
  expect((await world.inspect(`${run.ref}/inner`)).steps.at(-1)).toMatchObject({ kind: "message", id: run.id });
  expect((await world.ok("workflow resume outer")).stdout).toBe(read);
  expect(await texts(world)).toEqual(["done"]);
});

test("an agent in a run knows the root caller as /main, and one in a sandbox writes to no other run", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", `orcr agent ask --name a --gc never --permissions workspace hello; ${gate.line}`);
  const { run } = await world.ok("workflow run w --detach");
  await gate.reached();
  await world.ok(`agent send ${run.ref}/a hello`);
  expect((await world.ok(`agent wait ${run.ref}/a`)).turns[0].text).toContain("[message from /main]");
  const as = await world.as(`${run.ref}/a`);
  for (const target of ["main", run.path]) expect((await world.ok(`agent send ${target} hello`, as)).to).toBe(run.path);
  await world.ok("workflow run other -- true");
  await world.fails("not_permitted", "agent send /other hello", as);
});

test("to an agent in a run, inbox main picks the run's mail, and inbox /main the root caller's", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  const read = (from: string) => `@sh orcr inbox ${from} | jq -c '[.result.messages[].text]'`;
  world.write("prompt", [gate.prompt, read("main"), read("/main")].join("\n"));
  world.save(
    "w",
    `orcr agent run --name a --prompt-file prompt >/dev/null; orcr inbox --wait 5m >/dev/null
    orcr agent send a from-run >/dev/null; touch sent; orcr agent wait a | jq -r .result.turns[0].text`,
  );
  const { run } = await world.ok("workflow run w --detach");
  await gate.reached();
  await world.ok(`agent send ${run.ref}/a from-root`);
  await world.ok("agent send w go");
  await expect.poll(() => world.exists("sent")).toBe(true);
  gate.open();
  expect((await world.ok("workflow wait w")).stdout).toMatch(/\["from-run"\]\s+\["from-root"\]/);
});

test("a program reads its run's mail through the SDK, also in a scope, and gets it again on a resume", async () => {
  const world = await createRunWorld();
  const contents = `import { orcr } from "orcr";
    await orcr.agent.ask({ path: "team/a", prompt: "@sh orcr agent send main news" });
    const { messages, replayed } = await orcr.scope("team", () => orcr.inbox({ pattern: "a" }));
    console.log(messages[0].text, replayed);`;
  const program = compile(world, { stdin: { contents } });
  expect((await world.ok("workflow run w -- node", program)).stdout).toBe("news false\n");
  expect((await world.ok("workflow resume w")).stdout).toBe("news true\n");
});

test("mail that 0.1.0 stored goes to the run of its sender, and the root keeps its own", async () => {
  const world = await createRunWorld({ newHome: true });
  restoreHome(world, "test/releases/0.1.0/home");
  editStore(
    world,
    `INSERT INTO inputs (kind, state, sender, sender_id, created_at, text)
    SELECT 'mail', 'pending', path, id, ${Date.now()}, path FROM nodes WHERE path IN ('keyed', 'audit/ryqhe1/step') ORDER BY path;
    UPDATE runs SET command = json_array('sh', '-c', 'orcr inbox | jq -r .result.messages[].text')`,
  );
  expect((await world.ok("workflow resume audit")).stdout).toBe("audit/ryqhe1/step\n");
  expect(await texts(world)).toEqual(["keyed"]);
});
