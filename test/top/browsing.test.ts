import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { ageEndings, openTop, settle } from "./setup.js";

test("it follows agents as they start, ask and end, and their ages move on", async () => {
  const world = await createWorld();
  const top = await openTop(world);
  await top.sees("No agents. Start one with");
  const gate = world.gate();
  await world.ok("agent run --path review/auth --label Audit", `@cost 0.42\n${gate.prompt}\n@ask Which branch?`);
  await top.sees(/review\/\n {2}└─ auth +● working +mock +\d+s +\$0\.42 {2}shell · Audit/);
  gate.open();
  await top.sees(/◆ 1 needs input[\s\S]*auth +◆ blocked .* Which branch\?/);
  await world.ok("agent kill review/auth");
  await top.sees(/· 1 ended[\s\S]*auth +· killed/);
  const before = await top.screen();
  await expect.poll(top.screen, { interval: 200 }).not.toBe(before);
});

test("keys move, fold and filter, and the selection's kin are marked wherever they are", async () => {
  const world = await createWorld();
  await world.ok("agent ask --gc never --path plan/lead --label Lead", "hello");
  const lead = await world.as("plan/lead");
  await settle(world, "/build/api", "@ask REST or RPC? | REST | RPC", lead);
  await settle(world, "plan/lead/notes", "@write notes.md x\n@say Noted down", lead);
  const top = await openTop(world);

  await top.keys("Down");
  await top.selects("api ↖ plan/lead");
  await top.sees(/^↑ └─ lead/m);
  await top.keys("p");
  await top.selects("lead");
  await top.sees(/^↓ └─ api[\s\S]*^↓ +└─ notes +○ idle/m);

  await top.keys("g", "Space", "Down", "Down");
  await top.sees(/^↓ build\/ ▸ +◆ 1 needs input/m);
  await top.keys("n");
  await top.selects("api");
  await top.keys("z");
  await top.sees(/^› build\/ ▸.*\n {2}plan\/ ▸ +○ 2 idle/m);

  await top.type("/IDLE lead/not\r");
  await top.selects("notes");
  await top.seesNo("build/");
  await top.keys("Escape");
  await top.sees("build/");
  await top.selects("notes");

  await top.keys("Enter");
  await top.sees(
    /── plan\/lead\/notes ─[\s\S]*Task +@write[\s\S]*Answer +Noted down\n Files +\+1 -0 in notes\.md\n Parent +plan\/lead/,
  );
  await top.sees(/Events [\s\S]*edit .*notes\.md[\s\S]*turn completed/);
  await top.keys("n");
  await top.sees("Question  REST or RPC? (REST | RPC)");

  await world.fails("login_required", "agent ask --path z/locked", "@block login");
  await top.sees(/└─ locked +◆ blocked/);
  await top.keys("n");
  await top.sees(/── z\/locked ─.*\n Error +The mock is not logged in[\s\S]*blocked The mock/);

  await top.keys("?");
  await top.sees(/── Keys[\s\S]*d +show its diff[\s\S]*x +kill, after confirming/);
});

test("the selection stays with its agent when rows come before it, and a long tree scrolls", async () => {
  const world = await createWorld();
  await settle(world, "m/a/b/c/d/e/f/leaf");
  const top = await openTop(world, { height: 8 });
  await top.keys("End");
  await top.sees("8/8");
  await settle(world, "first");
  await top.sees("9/9");
  await top.selects("leaf");
  await top.keys("PageUp", "PageUp");
  await top.selects("first");
});

test("what ended a while ago is shown only on request", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name old", "hello");
  await ageEndings(world, 5 * 60_000 - 2000);
  const top = await openTop(world);
  await top.sees("No agents");
  await top.keys("e");
  await top.sees(/old +· completed/);
});
