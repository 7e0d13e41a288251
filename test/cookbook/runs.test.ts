import { expect, test } from "vitest";
import { type Cue, createKitchen, LANGUAGES } from "./setup.js";

test.each(LANGUAGES)("migrate.%s goes on where it stopped, and pays for no step twice", async (language) => {
  const cues: Cue[] = [
    ["Write short rules", "Use import."],
    ["Migrate a.js, and no other file, by these rules: Use import.", "@write a.js import"],
  ];
  const kitchen = await createKitchen([...cues, ["Migrate b.js", "@fail The network is down."]]);
  const command = [...kitchen.argv(`migrate.${language}`), "to ESM", "grep -q import a.js", "a.js", "b.js"];
  await kitchen.fails("run_failed", "workflow run migrate --", ...command);
  kitchen.recue([...cues, ["Migrate b.js", "@write b.js import"]]);
  expect(await kitchen.ok("workflow resume migrate")).toMatchObject({ stdout: "Migrated a.js\nMigrated b.js\n" });
  expect(kitchen.prompts().map((prompt) => /Write short|Migrate \w/.exec(prompt)?.[0])).toEqual([
    "Write short",
    "Migrate a",
    "Migrate b",
    "Migrate b",
  ]);
  expect(kitchen.read("b.js")).toBe("import");
});

test.each(LANGUAGES)("nightly.%s reviews each commit once, with the notes of the nights before", async (language) => {
  const kitchen = await createKitchen([
    ["Notes:\nThe first risk.", "The second risk."],
    ["+one", "The first risk."],
  ]);
  await kitchen.commit({ "a.js": "one" });
  await kitchen.ok("loop create nightly", "0 3 1 1 *", "--timeout", "1h", "--", ...kitchen.argv(`nightly.${language}`));
  kitchen.onCleanUp(() => kitchen.ok("loop rm nightly"));
  const night = async () => (await kitchen.ok("loop run start nightly --wait 2m")).stdout;
  expect(await night()).toBe("The first risk.\n");
  expect(await night()).toBe("nightly: nothing new.\n");
  await kitchen.commit({ "b.js": "two" });
  expect(await night()).toBe("The second risk.\n");
  expect(kitchen.prompts().map((prompt) => prompt.match(/^\+\w+/gm))).toEqual([["+one"], ["+two"]]);
});
