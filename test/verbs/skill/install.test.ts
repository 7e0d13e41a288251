import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

const SKILL = readFileSync("contract/skill/orcr/SKILL.md", "utf8");
const FILE = ".claude/skills/orcr/SKILL.md";

test("it installs the skill once, and keeps a file that differs", async () => {
  const world = await createWorld();
  await expectGolden(world, "skill/install.json", (await world.orcr("skill install")).envelope);
  world.write(`../${FILE}`, "my notes");
  world.write("../.agents/skills/orcr/SKILL.md", `\uFEFF${SKILL.replaceAll("\n", "\r\n")}`);
  const { files } = await world.ok("skill install");
  expect(files).toMatchObject([{ status: "updated" }, { status: "unchanged", backup: null }]);
  expect([world.read(files[0].path), world.read(files[0].backup)]).toEqual([SKILL, "my notes"]);
});

test.each([
  { provider: "claude", flags: "", env: {}, listed: "- orcr: Delegate work" },
  { provider: "claude", flags: "--project", env: {}, listed: "- orcr: Delegate work" },
  { provider: "claude", flags: "", env: { CLAUDE_CONFIG_DIR: "elsewhere" }, listed: "- orcr: Delegate work" },
  { provider: "codex", flags: "", env: {}, listed: "/orcr/SKILL.md" },
  { provider: "codex", flags: "--project", env: {}, listed: "/orcr/SKILL.md" },
])("the real $provider offers its model the skill after install $flags $env", async ({ provider, flags, ...rest }) => {
  const world = await createWorld({ programs: [provider] });
  const env = Object.fromEntries(Object.entries(rest.env).map(([name, folder]) => [name, `${world.home}/${folder}`]));
  await world.ok(`skill install ${flags}`, { env });
  expect(world.exists(FILE)).toBe(flags === "--project");
  await world.ok("agent ask --trust-project hello", { env });
  expect(JSON.stringify(world.model.requests.map(({ body }) => body))).toContain(rest.listed);
});

test("it doesn't write through a link in a project", async () => {
  const world = await createWorld();
  world.mkdir(".claude/skills/orcr");
  symlinkSync(world.write("../precious", "keep me"), `${world.cwd}/${FILE}`);
  await world.ok("skill install --project");
  expect([world.read(FILE), world.read("../precious")]).toEqual([SKILL, "keep me"]);
});

test("it says which place it can't write to", async () => {
  const world = await createWorld();
  chmodSync(world.mkdir(".claude"), 0o555);
  const { error } = await world.fails("invalid_input", "skill install --project");
  expect(error.details.path).toBe(`${world.cwd}/${FILE}`);
});

test("an agent below bypass can't install it", async () => {
  const world = await createWorld();
  await world.ok("agent run --name confined --permissions edit", "@sleep 1h");
  await world.fails("not_permitted", "skill install", await world.as("confined"));
  expect(world.exists(`../${FILE}`)).toBe(false);
});

test("a clone's link to a pipe is refused, and not waited on", async () => {
  const world = await createWorld();
  await world.sh(`mkfifo pipe; mkdir -p .claude/skills/orcr; ln -s "$PWD/pipe" ${FILE}`);
  expect((await world.fails("invalid_input", "skill install --project")).error.message).toContain("not a regular file");
});
