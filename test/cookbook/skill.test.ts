import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readOutcome } from "../support/world.js";
import { createKitchen } from "./setup.js";

const SKILL = readFileSync("contract/skill/orcr/SKILL.md", "utf8");

test("every command in the skill works, in order, on the real Claude Code and Codex", async () => {
  const kitchen = await createKitchen(
    [
      ["Fix the worst one", "@ask Rename the cookie?"],
      ["Fix the typo", "@sh echo fixed >src/auth.ts"],
      ["", "Done."],
    ],
    { programs: ["claude", "codex"] },
  );
  await kitchen.commit({ "src/auth.ts": "" });
  const commands = [...SKILL.matchAll(/^((?:git|orcr) .*)$|`(orcr [^`]+)`/gm)].map(([, line, span]) => line ?? span);
  const statuses = [];
  for (const command of commands) {
    const exit = await kitchen.sh(`set -o pipefail; ${command}`, { input: "" });
    expect(exit, command).toMatchObject({ code: 0 });
    if (command !== "orcr mcp") statuses.push(readOutcome(exit).result.status);
  }
  const ended = statuses.filter((status) => status && status !== "starting");
  expect(ended).toEqual(["completed", "blocked", ...Array(3).fill("completed")]);
  expect((await kitchen.sh("git show HEAD:src/auth.ts")).stdout).toBe("fixed\n");
  expect((await kitchen.sh("env -i ORCR_HOME=$HOME/.orcr ~/.orcr/bin/orcr agent inspect /review/auth")).code).toBe(0);
});

test("every flag and verb that the skill mentions exists", () => {
  const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));
  const flags = verbs.flatMap((verb: { flags: string[] }) => verb.flags);
  const names = verbs.map((verb: { name: string }) => verb.name);
  expect(names).toEqual(expect.arrayContaining(SKILL.match(/(?<=`)agent \w+/g)));
  expect(flags).toEqual(expect.arrayContaining([...new Set(SKILL.match(/--[a-z][a-z-]+/g))]));
});

test("two siblings that follow the skill keep to their own agents", async () => {
  const kitchen = await createKitchen([["", "Done."]]);
  const line = (verb: string) => SKILL.match(new RegExp(`^orcr agent ${verb} .*`, "m"))[0].replace("-a claude", "");
  const follow = async (name: string, verb: string) => {
    const { env } = await kitchen.as(name);
    return readOutcome(await kitchen.sh(line(verb), { env: { ...env, ORCR_PATH: name } }));
  };
  for (const name of ["one", "two"]) {
    await kitchen.ok("agent ask --gc never --name", name, "hi");
    expect(await follow(name, "run")).toMatchObject({ ok: true });
  }
  const { error } = await kitchen.fails("path_in_use", "agent run --path /one/review/auth hi", await kitchen.as("two"));
  expect(error.message).toContain("It was started by one.");
  expect((await follow("two", "kill")).result.agents).toMatchObject([{ path: "/two/review/auth" }]);
});
