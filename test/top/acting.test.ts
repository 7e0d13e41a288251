import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { openTop, settle } from "./setup.js";

test("a question is answered by choosing or by typing, and its turn is still news to the caller", async () => {
  const world = await createWorld();
  await settle(world, "plan", "@ask Which database? | SQLite | Postgres\n@ask What name?");
  const top = await openTop(world);
  await top.keys("a");
  await top.sees(/Which database\?\n › SQLite\n {3}Postgres/);
  await top.keys("Down", "Enter");
  await top.sees(/blocked .*What name\?/);
  await top.type("a数据 qx 👍\r");
  await top.sees(/plan +○ idle[\s\S]*Answered plan\./);
  const { turns } = await world.ok("agent wait plan --new");
  expect(turns).toMatchObject([{ status: "completed", text: "Postgres\n数据 qx 👍" }]);
});

test("a tool call is shown, then allowed or denied", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name fixer --permissions edit", "@write ../yes.txt approved\n@write ../no.txt refused");
  const top = await openTop(world);
  await top.keys("a");
  await top.sees(/Allow edit for fixer\?[\s\S]*text: approved/);
  await top.keys("Enter", "y");
  await top.sees(/blocked .*no\.txt/);
  await top.type("annot there\r");
  await top.sees(/fixer +· completed/);
  expect([world.exists("../yes.txt"), world.exists("../no.txt")]).toEqual([true, false]);
});

test("an approval that someone else gave first doesn't pass to the next request", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name fixer --permissions edit", "@write ../one.txt 1\n@write ../two.txt 2");
  const top = await openTop(world);
  await top.keys("a");
  await top.sees("Allow edit");
  await world.ok("agent answer fixer --allow");
  await top.sees("fixer no longer asks this.");
  await top.keys("y", "C-c");
  await top.sees("exit 0");
  expect((await world.ok("agent inspect fixer")).turn.blocked.message).toContain("two.txt");
});

test("it sends and interrupts, and a paste is text, never keys", async () => {
  const world = await createWorld();
  await settle(world, "worker");
  const top = await openTop(world);
  await top.paste("xyq");
  await top.keys("i");
  await top.sees(/worker has no turn to interrupt: it is idle\.\n.*orcr agent wait/);
  await top.keys("s");
  await top.paste("@sleep\n1h");
  await top.sees("> @sleep 1h");
  await top.keys("Enter");
  await top.sees(/worker +● working .*thinking/);
  await top.keys("i");
  await top.sees(/worker +○ idle/);
  expect((await world.ok("agent inspect worker")).turn.status).toBe("interrupted");
});

test("it lends the terminal to a pane or to an agent's own TUI, and takes it back", async () => {
  const world = await createWorld();
  await world.ok("agent run --name busy", "@sleep 1h");
  await settle(world, "calm");
  await world.ok("agent ask --gc never --name pane --host tmux", "@say in a pane");
  const top = await openTop(world);
  await top.keys("o");
  await top.sees(/busy is working, with no pane to look at\.\n.*orcr agent logs/);
  await top.keys("j", "o");
  await top.sees("mock>");
  await top.enter("@say quick");
  await top.sees("mock: quick");
  await top.keys("C-d");
  await top.sees(/calm +○ idle[\s\S]*Detached from calm\./);
  await top.keys("j", "o");
  await top.sees("mock: in a pane");
  await top.keys("C-b", "d");
  await top.sees("Detached from pane.");
  await top.keys("q");
  await top.sees("exit 0");
});

test("it kills only after a confirmation: an agent, or all in a folder", async () => {
  const world = await createWorld();
  for (const path of ["alone", "team/one", "team/two"]) await settle(world, path);
  const top = await openTop(world);
  await top.keys("x");
  await top.sees("Kill alone?");
  await top.keys("Enter", "j", "x");
  await top.sees("Kill 2 agents in team/?");
  await top.keys("y");
  await top.sees(/alone +○ idle[\s\S]*one +· killed[\s\S]*two +· killed/);
  await top.keys("k", "x", "y", "q");
  await top.sees("exit 0");
  expect(await world.agent("alone")).toMatchObject({ exit_reason: "killed" });
});

test("the caller's rights hold in it as on the command line", async () => {
  const world = await createWorld();
  await settle(world, "boss");
  await settle(world, "child", "hello", await world.as("boss"));
  await world.ok("agent wait boss");
  const { id } = await world.agent("child");
  const top = await openTop(world, { command: `ORCR_ID=${id} orcr top` });
  await top.keys("x", "y");
  await top.sees("child can't stop boss");
  expect(await world.agent("boss")).toMatchObject({ status: "idle" });
});
