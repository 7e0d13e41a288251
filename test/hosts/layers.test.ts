import { expect, test } from "vitest";
import { HERDR } from "../panes/hosts.js";
import { sessionAt } from "../support/herdr/places.js";
import { traffic } from "../support/herdr/wire.js";
import { createWorld } from "../support/world.js";

test("on herdr a provider needs both layers, and without them nothing is started", async () => {
  const world = await createWorld({ programs: ["claude", "gemini", "herdr"] });
  const before = await world.ok("status");
  expect(before).toMatchObject({
    default_host: "herdr",
    integrations: { claude: { orcr: true, herdr: false }, gemini: { orcr: false } },
    advice: [
      { problem: "herdr's integration with claude is missing.", fix: "Run `herdr integration install claude`." },
    ],
  });
  const { error } = await world.fails("integration_missing", "agent run -a claude hi");
  expect(error.details).toMatchObject({ missing: ["herdr"], fix: "herdr integration install claude" });
  const other = await world.fails("integration_missing", "agent run -a gemini --host herdr hi");
  expect(other.error.details).toMatchObject({ missing: ["orcr"], fix: null });
  expect([(await world.ok("agent ls --all")).agents, world.exists("../.config/herdr")]).toEqual([[], false]);

  world.mkdir("../.claude");
  await world.sh(error.details.fix);
  expect(await world.ok("status")).toMatchObject({ integrations: { claude: { orcr: true, herdr: true } }, advice: [] });
});

test("a blocked agent raises a herdr notification", async () => {
  const world = await HERDR.createWorld({});
  await world.ok("agent ask -a mock --name plan", "@ask Which database?");
  const shown = () =>
    traffic(sessionAt(world.env, "orcr")).filter(({ request }) => request.method === "notification.show");
  const params = { title: "plan is blocked (question)", body: "Which database?" };
  await expect.poll(shown).toMatchObject([{ request: { params } }]);
});
