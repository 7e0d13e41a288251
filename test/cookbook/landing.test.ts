import { expect, test } from "vitest";
import { type Cue, createKitchen, LANGUAGES } from "./setup.js";

// These run on the real Claude Code and Codex, under the default permissions.

/** A repository with these files, in which the user has changes that are staged, unstaged and untracked. */
async function createRepository(files: Record<string, string>, cues: Cue[], agent: string) {
  const kitchen = await createKitchen(cues, { programs: ["claude", "codex"], config: { default_provider: agent } });
  await kitchen.commit({ ...files, notes: "" });
  await kitchen.sh("echo mine | tee notes staged untracked && git add staged");
  const git = async (command: string) => (await kitchen.sh(`git ${command}`)).stdout;
  return {
    ...kitchen,
    /** The subject and the files of each commit that has been added, oldest first. */
    history: async () => (await git("log --reverse --min-parents=1 --name-only --format=%s")).split(/\n+/).slice(0, -1),
    async expectTidy() {
      expect(await git("status --porcelain")).toBe(" M notes\nA  staged\n?? untracked\n");
      expect(["notes", "staged", "untracked"].map(kitchen.read)).toEqual(Array(3).fill("mine\n"));
      expect(await git("worktree list | wc -l; git branch")).toBe("1\n* main\n");
      expect(kitchen.names(`${kitchen.orcrHome}/worktrees`)).toEqual([]);
    },
  };
}

test.each([
  ["sh", "claude"],
  ["mts", "codex"],
])("fix-and-land.%s lands each fix of %s that passes, and keeps the one that doesn't", async (language, agent) => {
  const repository = await createRepository(
    { "a.js": "var a\n", "b.js": "var b\n", "c.js": "var c\n" },
    [
      ["In a.js", "@sh sed -i s/var/let/ a.js"],
      ["In b.js", "@sh echo broken >b.js"],
      ["In c.js", "@sh sed -i s/var/let/ c.js; echo new >c.test.js"],
      ["", "I can't fix it."],
    ],
    agent,
  );
  const args = ["Use let", "! grep broken *.js", "a.js", "b.js", "c.js"];
  const { code, stdout, stderr } = await repository.cook(`fix-and-land.${language}`, args);
  expect(stdout, stderr).toMatch(/^fix-\S+\/0: landed\n\S+\/1: rejected\n\S+\/2: landed\n$/);
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining("missed its check")]);
  expect(await repository.history()).toEqual(["In a.js: Use let", "a.js", "In c.js: Use let", "c.js", "c.test.js"]);
  expect(["a.js", "b.js", "c.js"].map(repository.read)).toEqual(["let a\n", "var b\n", "let c\n"]);
  const { agents } = await repository.ok("agent ls --all");
  expect(agents).toMatchObject(Array(3).fill({ provider: agent, permissions: "workspace" }));
  await repository.ok("agent rm --force */1");
  await repository.expectTidy();
});

test.each(LANGUAGES)("tournament.%s lands the change that passes, or the judge's pick of two", async (language) => {
  const solve: Cue = ["Solve", '@sh echo "by $(basename "$ORCR_PATH")" >answer'];
  const repository = await createRepository({ answer: "none\n" }, [solve, ["", "I can't fix it."]], "claude");
  const [first, second] = language === "sh" ? ["claude", "codex"] : ["codex", "claude"];
  const play = (task: string, tests: string) => repository.cook(`tournament.${language}`, [task, tests]);
  expect(await play("Solve it", `grep ${first} answer`)).toMatchObject({
    code: 0,
    stdout: `Landed the change by ${first}.\n`,
  });
  expect(repository.read("answer")).toBe(`by ${first}\n`);
  await repository.expectTidy();

  // The judge can know the names only from its prompt.
  const { intercept } = repository.model;
  repository.model.intercept = (conversation, ...rest) => {
    const winner = conversation.prompts.at(-1)?.match(new RegExp(`changes of (\\S+/${second}):`))?.[1];
    repository.recue([
      ["Pick the better", JSON.stringify({ winner })],
      [solve[0], `${solve[1]}2`],
    ]);
    return intercept(conversation, ...rest);
  };
  expect(await play("Solve more", "true")).toMatchObject({ code: 0, stdout: `Landed the change by ${second}.\n` });
  const ballot = repository.prompts().find((prompt) => prompt.includes("Pick the better"));
  expect(ballot?.match(/^\+by \w+/gm)?.sort()).toEqual(["+by claude", "+by codex"]);
  expect(repository.read("answer2")).toBe(`by ${second}\n`);
  expect(await repository.history()).toEqual(["Solve it", "answer", "Solve more", "answer2"]);
  await repository.expectTidy();
});

test.each(["claude", "codex"])("%s mends a conflict from within its sandbox, and then lands", async (agent) => {
  const cues: Cue[] = [
    ["Add", '@sh basename "$ORCR_PATH" >>list'],
    ["conflict", "@sh sed -i '/^[<=>|]/d' list"],
  ];
  const repository = await createRepository({ list: "first\n" }, cues, agent);
  repository.write("../items", "a\nb\n");
  await repository.ok("fanout --path team --items ../items --worktree -p", "Add {item}");
  const { landings } = await repository.ok("agent land team/* --resolve");
  expect(landings).toMatchObject([0, 1].map((retries) => ({ status: "landed", retries })));
  expect(repository.read("list").split("\n").sort()).toEqual(["", "0", "1", "first"]);
  await repository.expectTidy();
});
