import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createKitchen } from "./cookbook/kitchen.js";
import { createWorld } from "./support/world.js";

const PAGES = ["README.md", ...readdirSync("docs", { recursive: true }).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && !page.includes("node_modules"),
);

function commandsOf(page: string) {
  const blocks = [...readFileSync(page, "utf8").matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
  // With -e, a failure before && would pass unseen.
  return `set -euo pipefail\n${blocks.join("").replaceAll(" && ", "\n")}`;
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
  const { code, stdout, stderr } = await kitchen.sh(commandsOf("README.md"));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /^The clock test\.$.*"continuity":"verified".*"safe": true.*"completed": 1.*^false$.*^\+fixed$/ms,
  );
  expect(stdout).toMatch(/"status":"landed".*auth/s);
  expect(kitchen.read("src/auth.ts")).toMatch(/^fixed/);
});

test.each(["docs/agents.md", "docs/conversations.md", "docs/output.md", "docs/providers/mock.md", "docs/watching.md"])(
  "the commands of %s work",
  async (page) => {
    const world = await createWorld();
    expect(await world.sh(commandsOf(page))).toMatchObject({ code: 0, stderr: "" });
  },
);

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
