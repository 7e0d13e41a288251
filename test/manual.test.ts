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
      ["", "@say Done."],
    ],
    { programs: ["claude", "codex"] },
  );
  kitchen.write("src/auth.ts", "");
  const { code, stdout, stderr } = await kitchen.sh(commandsOf("README.md"));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^The clock test\.$.*"continuity":"verified".*"safe": true.*"completed": 1.*^false$.*auth/ms);
});

test.each(["docs/agents.md", "docs/conversations.md", "docs/envelope.md", "docs/providers/mock.md"])(
  "the commands of %s work",
  async (page) => {
    const world = await createWorld();
    expect(await world.sh(commandsOf(page))).toMatchObject({ code: 0, stderr: "" });
  },
);

test("every link in the manual leads somewhere, and every page is linked", () => {
  const targets = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, path]) => join(dirname(page), path)),
  );
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
  expect(PAGES.filter((page) => !targets.includes(page))).toEqual(["README.md"]);
});
