import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { createKitchen } from "./cookbook/setup.js";
import { openTerminal } from "./support/terminal.js";
import { createWorld, type World } from "./support/world.js";

const PAGES = ["README.md", ...readdirSync("docs", { recursive: true }).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && !page.includes("node_modules"),
);

/** Each sh block of the page, with the text block that follows it at once, which is what it prints. */
function examplesOf(page: string) {
  const found = readFileSync(page, "utf8").matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)\n```)?/gms);
  return [...found].map(([, commands, prints]) => ({ commands, prints: prints as string | undefined }));
}

type Example = ReturnType<typeof examplesOf>[number];

/** With -e, a failure before && would pass unseen. */
function scriptOf(examples: Pick<Example, "commands">[]) {
  const script = examples.map(({ commands }) => commands).join("");
  return `set -euo pipefail\n${script.replaceAll(" && orcr ", "\norcr ")}`;
}

test("the README's commands work on the real CLIs", async () => {
  const kitchen = await createKitchen(
    [
      ["flaky", "@say The clock test."],
      ["safe?", '@say {"safe": true}'],
      ["login bug", "@write src/auth.ts fixed"],
      ["", "@say Done."],
    ],
    { programs: ["claude", "codex"] },
  );
  await kitchen.commit({ "src/auth.ts": "", "package.json": '{"scripts": {"test": "grep fixed src/auth.ts"}}' });
  const { code, stdout, stderr } = await kitchen.sh(scriptOf(examplesOf("README.md")));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /^The clock test\.$.*"path":"review\/auth".*"text":"Done\.".*"safe": true.*"completed": 1.*^false$.*^\+fixed$/ms,
  );
  expect(stdout).toMatch(/"status":"landed".*auth/s);
  expect(kitchen.read("src/auth.ts")).toMatch(/^fixed/);
});

const TUTORIAL = examplesOf("docs/tutorial.md");
const usesMock = ({ commands }: Example) => commands.includes("ORCR_MOCK_SCRIPT=");
const withoutIds = (text?: string) => text?.replace(/\b[0-9a-f]{12}$/gm, "COMMIT");

/** Runs the examples in one shell on a terminal, and gives each with what it printed there. */
async function follow(world: World, examples: Example[]) {
  const steps = examples.map(({ commands }) => ({ commands: `echo '#next'\n${commands}` }));
  world.write("../steps.sh", scriptOf(steps));
  const terminal = await openTerminal(world, { width: 200, height: 300 });
  world.onCleanUp(terminal.close);
  await terminal.enter('bash ../steps.sh; echo "#exit $?"');
  await expect.poll(terminal.screen, { interval: 500, timeout: 110_000 }).toMatch(/#exit \d/);
  const screen = await terminal.screen();
  expect(screen).toContain("#exit 0");
  const printed = screen.split(/^#(?:next|exit 0)$/m).slice(1);
  return examples.map((example, at) => ({ ...example, printed: printed[at].trim() }));
}

test("the tutorial prints what it shows, with the mock script and no provider", async () => {
  const world = await createWorld({ newHome: true });
  delete world.env.ORCR_ALLOW_MOCK_PROVIDER;
  const shown = (await follow(world, TUTORIAL)).filter(({ prints }) => prints);
  expect(shown.map(({ printed }) => withoutIds(printed))).toEqual(shown.map(({ prints }) => withoutIds(prints)));
  expect(shown.at(-1)?.printed).toContain("let count = 0");
});

test("the tutorial lands the same work on the real Claude", async () => {
  const script: { match: string; reply: string }[] = JSON.parse(
    TUTORIAL.find(usesMock)?.commands.match(/^\[.*^\]/ms)?.[0] ?? "",
  );
  const kitchen = await createKitchen(
    script.map(({ match, reply }) => [match, reply]),
    { programs: ["claude"] },
  );
  const steps = await follow(
    kitchen,
    TUTORIAL.filter((example) => !usesMock(example)),
  );
  const landed = steps.findLast(({ prints }) => prints);
  expect(landed?.printed).toContain("let count = 0");
  expect(landed?.printed).toBe(landed?.prints);
  // The repeated fan-out took no turn.
  expect(steps.find(({ commands }) => commands === "orcr usage\n")?.printed).toMatch(/^claude +6 /m);
});

/** The tutorial has its own tests, and so has each folder of the cookbook. */
const WITH_EXAMPLES = PAGES.filter(
  (page) => /^docs\/(?!tutorial|cookbook\/.*\/)/.test(page) && examplesOf(page).length > 0,
);
/** On these pages the later examples run too. They have no script, so that a prompt can direct the mock. */
const RUN_WHOLE = ["agents", "conversations", "output", "providers/mock", "watching"].map((name) => `docs/${name}.md`);

test.each(WITH_EXAMPLES)("%s opens with an example that works under a mock script", async (page) => {
  const kitchen = await createKitchen([
    ["Write NOTES.md", "@write NOTES.md Notes."],
    ["", "@say Done."],
  ]);
  kitchen.write("../orcr/docs/cookbook/fan-out.sh", readFileSync("docs/cookbook/fan-out.sh"), 0o755);
  await kitchen.commit({ "src/auth.ts": "", "src/session.ts": "" });
  const [first, ...later] = examplesOf(page);
  const script = scriptOf([
    first,
    { commands: "unset ORCR_MOCK_SCRIPT\n" },
    ...(RUN_WHOLE.includes(page) ? later : []),
  ]);
  expect(await kitchen.sh(script.replaceAll("/path/to/orcr", "../orcr"))).toMatchObject({ code: 0, stderr: "" });
});

test("the example of a list of items works", async () => {
  const world = await createWorld();
  const examples = examplesOf("docs/teams.md").filter(({ commands }) => commands.includes("{item.owner}"));
  const { code, stdout } = await world.sh(scriptOf(examples));
  expect({ code, item: JSON.parse(stdout) }).toEqual({ code: 0, item: { file: "a.ts", owner: "Zoë" } });
});

test("every page opens with its title and then a sentence of prose", () => {
  const opensWell = (page: string) => {
    const [title, first] = marked.lexer(readFileSync(page, "utf8")).filter(({ type }) => !/space|html/.test(type));
    return title.type === "heading" && first.type === "paragraph" && /^[^!].*[.:]$/s.test(first.raw.trim());
  };
  expect(PAGES.filter((page) => !opensWell(page))).toEqual([]);
});

/** As GitHub names them. */
function anchorsOf(page: string) {
  const headings = [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("every link in the manual leads somewhere, and every page is linked", () => {
  const links = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)/g)].map(([, path, anchor]) => ({
      page,
      target: path === "" ? page : join(dirname(page), path),
      anchor,
    })),
  );
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
  const linked = links.flatMap(({ page, target }) => (target === page ? [] : target));
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});
