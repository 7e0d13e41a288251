import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { createRunWorld } from "../support/runs.js";
import { ageEndings, openTop } from "./setup.js";

test("a run holds its agents, shows its output as it comes, and is paused, resumed and killed", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  const ask = (name: string, prompt: string) => `orcr agent ask --name ${name} '${prompt}' >/dev/null`;
  const print = String.raw`printf '\033[45mcoloured\033[0m\n'`;
  world.save("audit", [ask("plan", "@cost 0.25"), gate.line, print, ask("work", "@sleep 1h")].join("\n"));
  await world.ok("workflow run audit --detach");
  const top = await openTop(world);
  await top.sees(/audit\/\n {2}└─ r\w{5} +● running +run +\d+s +\$0\.25 {2}1 step done.*\n {5}└─ plan +· completed/);
  await top.keys("j", "Enter");
  await top.sees(/Command .*audit\.sh/);
  gate.open();
  await top.sees(/work +● working[\s\S]*^ (Output)? +coloured$/m);
  await top.keys("i");
  await top.sees(/○ paused[\s\S]*work +○ idle[\s\S]*Paused audit/);
  await top.keys("r");
  await top.sees(/● running[\s\S]*Resumed audit/);
  await top.keys("k", "x");
  await top.sees("Kill 1 run and 1 agent in audit/?");
  await top.keys("y");
  await top.sees(/· stopped[\s\S]*work +· killed[\s\S]*Killed/);
});

test("a loop shows its next time and a run that was lost, also once that has left the tree", async () => {
  const world = await createRunWorld({ env: { TZ: "Asia/Tokyo" } });
  await world.ok("loop create nightly --tz UTC", "0 3 1 1 *", "--", "sleep", "1h");
  const top = await openTop(world, { width: 120 });
  await top.sees(/^› nightly +○ active +loop .* next \d{4}-01-01 12:00 · sleep 1h/m);
  await world.ok("loop run start nightly --wait 0");
  await top.sees(/nightly .*\n {2}└─ r\w{5} +● running/);
  await expect.poll(() => world.processes().some(({ command }) => command === "sleep 1h")).toBe(true);
  for (const { pid, role } of world.processes()) if (role?.startsWith("supervisor")) kill(pid);
  await top.sees(/✗ lost/);
  await ageEndings(world, 5 * 60_000);
  await top.seesNo(/✗ lost/);
  await top.keys("i", "Enter");
  await top.sees(/nightly +○ paused +loop .* last run lost[\s\S]*Error .*supervisor died[\s\S]*0 3 1 1 \* \(UTC\)/);
  await top.keys("r");
  await top.sees(/nightly +○ active/);
  expect(await world.ok("top --json nightly")).toMatchObject({ runs: [], loops: [{ name: "nightly" }] });
  expect(await world.ok("top --json other")).toMatchObject({ loops: [] });
});
