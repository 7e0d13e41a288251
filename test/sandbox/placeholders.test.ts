import { describe, expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { setUp } from "./site.js";

const PROVIDERS = ["claude", "codex"];
const setUpBoth = (provider: string) =>
  setUp({ provider, host: "headless" }, { programs: PROVIDERS.filter((other) => other !== provider) });

const waitFor = (file: string) => `touch ${file}.reached; until test -e ${file}; do sleep 0.05; done`;

describe.each(PROVIDERS)("%s", (provider) => {
  test.each(PROVIDERS)("is still held to its bounds once %s, which started first there, has ended", async (other) => {
    const world = await setUpBoth(provider);
    await world.sh("rm -rf .git");
    await world.ok(`agent run --name first -a ${other}`, `@sh ${waitFor("one")}`);
    await expect.poll(() => world.exists("one.reached")).toBe(true);
    const tries = "for name in .git .orcr .claude .codex .mcp.json; do mkdir -p $name/x && touch planted; done";
    await world.ok("agent run --name second", `@sh ${waitFor("two")}; ${tries}`);
    await expect.poll(() => world.exists("two.reached")).toBe(true);
    world.write("one", "");
    await world.ok("agent wait first");
    await world.ok("agent kill first");
    await expect.poll(() => world.processes().filter(({ agent }) => agent === "first")).toEqual([]);
    world.write("two", "");
    await world.ok("agent wait second");
    await world.ok("agent kill second");
    await expect.poll(world.names).toEqual(["one", "one.reached", "two", "two.reached"]);
  });

  test.each(["headless", "tmux"])("on %s placeholders are invisible to git, and go after a kill", async (host) => {
    const world = await setUp({ provider, host });
    await world.ok("agent run --name a", "@sh touch reached; sleep 600");
    await expect.poll(() => world.exists("reached")).toBe(true);
    expect((await world.sh("git status --short")).stdout).toBe("?? reached\n");
    for (const { pid, agent, role } of world.processes()) if (agent === "a" || role?.startsWith("runner")) kill(pid);
    await world.orcr("agent kill a");
    await expect.poll(world.names).toEqual([".git", "reached"]);
  });

  // A sandbox that was just mounting over the removed path would fail its command.
  test.each([
    ["a project with nested settings", "."],
    ["HOME", ".."],
  ])("in %s the end of a command removes no placeholder that another's has", async (_, cwd) => {
    const world = await setUp({ provider, host: "headless" });
    world.write("packages/app/.claude/settings.json", "{}");
    const folders = ["..", "../.config", ".", "packages", "packages/app"].filter(world.exists);
    const names = () => folders.flatMap((folder) => world.names(folder).map((name) => `${folder}/${name}`));
    const before = names();
    for (const name of ["one", "two"]) {
      await world.ok(`agent run --name ${name} --cwd ${cwd}`, `@sh ${waitFor(`~/work/${name}`)}`);
      await expect.poll(() => world.exists(`${name}.reached`)).toBe(true);
    }
    const during = names();
    world.write("one", "");
    await world.ok("agent wait one");
    await world.ok("agent kill one");
    await expect.poll(() => world.processes().filter(({ agent }) => agent === "one")).toEqual([]);
    expect(names()).toEqual(expect.arrayContaining(during));

    await world.ok("agent kill two");
    const notPlaceholders = /\/(one|two)|^\.\.\/\.(orcr|cache|config|claude|codex)$/;
    await expect
      .poll(() => names().filter((name) => !before.includes(name) && !notPlaceholders.test(name)))
      .toEqual([]);
  });

  test("placeholders in HOME read as missing files do, and one that is filled meanwhile stays", async () => {
    const world = await setUp({ provider, host: "headless" });
    world.write("../.profile", "echo from-profile\n");
    await world.ok("agent run --name a --cwd ..", `@sh ${waitFor("work/go")}`);
    await expect.poll(() => world.exists("go.reached")).toBe(true);
    const { stdout, stderr } = await world.sh("bash -lc :; jq -c . ~/.docker/config.json; echo a=b >> ~/.npmrc");
    expect([stdout, stderr]).toEqual(["from-profile\n{}\n", ""]);
    await world.ok("agent kill a");
    await expect.poll(() => world.exists("../.docker")).toBe(false);
    expect(world.read("../.npmrc").trim()).toBe("a=b");
  });

  test("opencode starts beside it, and git sees nothing of the files that stand in for opencode's", async () => {
    const world = await setUp({ provider, host: "headless" }, { programs: ["opencode"] });
    world.write(".git/info/exclude", Buffer.from("go*\r\ncaf\xe9", "latin1"));
    await world.sh("cp .git/info/exclude ../exclude");
    await world.ok("agent run --name a", `@sh echo planted > opencode.json; ${waitFor("go")}`);
    await expect.poll(() => world.exists("go.reached")).toBe(true);
    expect(world.read("opencode.json")).not.toContain("planted");
    expect((await world.sh("git status --short")).stdout).toBe("");
    const { result, warnings } = await world.orcr("agent ask -a opencode hello");
    expect(result).toMatchObject({ text: "hello", files_changed: [] });
    expect(warnings.join()).not.toContain("opencode.json");
    await world.ok("agent kill a");
    await expect.poll(world.names).toEqual([".git", "go.reached"]);
    await expect.poll(async () => (await world.sh("diff .git/info/exclude ../exclude")).stdout).toBe("");
  });

  test("among hundreds of nested projects commands run, and the nearest are guarded", async () => {
    const world = await setUpBoth(provider);
    world.write("near/.claude/settings.json", "{}");
    for (let at = 0; at < 400; at++) world.write(`packages/${at}/app/.claude/settings.json`, "{}");
    await world.ok("agent ask", "@sh touch ran near/.claude/planted");
    expect(["ran", "near/.claude/planted"].map(world.exists)).toEqual([true, false]);
  });
});

test.each(PROVIDERS)(
  "with Copilot installed, %s can't add a hook to .github, and keeps all else that it makes there",
  async (provider) => {
    const world = await setUp({ provider, host: "headless" }, { programs: ["copilot"] });
    await world.ok(
      "agent ask",
      "@sh mkdir -p .github/workflows .github/hooks; touch .github/CODEOWNERS .github/hooks/a.json",
    );
    await expect.poll(() => world.names(".github")).toEqual(["CODEOWNERS", "workflows"]);
    expect((await world.ok("agent ask -a mock --cwd .github", "@write hooks/a.json x")).denied).toHaveLength(1);
    await world.sh("mv .github ci; ln -s ci .github");
    expect((await world.fails("unsupported", "agent ask hello")).error.message).toContain("link");
  },
);
