import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readOutcome } from "../support/world.js";
import { createKitchen } from "./kitchen.js";

const SKILL = readFileSync("contract/skill/orcr/SKILL.md", "utf8");

test("every command in the skill works, in order, on the real Claude Code and Codex", async () => {
  const kitchen = await createKitchen(
    [
      ["Fix the worst one", "@ask Rename the cookie?"],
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
  expect(statuses.filter(Boolean)).toEqual(["completed", "blocked", "completed", "completed"]);
  expect((await kitchen.sh("env -i ORCR_HOME=$HOME/.orcr ~/.orcr/bin/orcr agent inspect /review/auth")).code).toBe(0);
});

test("every flag that the skill mentions exists", () => {
  const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));
  const flags = verbs.flatMap((verb: { flags: string[] }) => verb.flags);
  expect(flags).toEqual(expect.arrayContaining([...new Set(SKILL.match(/--[a-z][a-z-]+/g))]));
});
