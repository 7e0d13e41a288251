import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { HERDR } from "../panes/hosts.js";
import { traffic } from "../support/herdr/wire.js";
import { createWorld } from "../support/world.js";
import { noisyWrapper } from "../support/wrapped.js";
import { herdrSession } from "./sessions.js";

test("on herdr a provider needs both layers, and without them nothing is started", async () => {
  const config = { default_provider: "work", providers: { work: { extends: "claude" } } };
  const world = await createWorld({ programs: ["claude", "gemini", "herdr"], config });
  const before = await world.ok("status");
  expect(before).toMatchObject({
    default_host: "headless",
    integrations: { claude: { orcr: true, herdr: false }, work: { herdr: false }, gemini: { orcr: false } },
    advice: [
      { problem: "herdr's integration with claude is missing.", fix: "Run `herdr integration install claude`." },
    ],
  });
  const { error } = await world.fails("integration_missing", "agent run -a claude --host herdr hi");
  expect(error.details).toMatchObject({ missing: ["herdr"], fix: "herdr integration install claude" });
  const other = await world.fails("integration_missing", "agent run -a gemini --host herdr hi");
  expect(other.error.details).toMatchObject({ missing: ["orcr"], fix: null });
  expect([(await world.ok("agent ls --all")).agents, world.exists("../.config/herdr")]).toEqual([[], false]);

  world.mkdir("../.claude");
  await world.sh(error.details.fix);
  expect(await world.ok("status")).toMatchObject({
    default_host: "herdr",
    integrations: { claude: { orcr: true, herdr: true }, work: { herdr: true } },
    advice: [],
  });
});

test("installing herdr breaks no script: auto runs headless, with a warning, until herdr is ready", async () => {
  const world = await createWorld({ programs: ["claude", "herdr"] });
  const expectHeadless = async (provider: string, reason: RegExp) => {
    const { result, warnings } = await world.orcr(`agent ask -a ${provider} hi`);
    expect([result.status, result.agent.host]).toEqual(["completed", "headless"]);
    expect(warnings).toEqual([expect.stringMatching(reason)]);
  };
  await expectHeadless("claude", /^claude runs headless\..*herdr integration install claude/);
  expect(await world.orcr("agent ask -a mock hi")).toMatchObject({
    result: { agent: { host: "herdr" } },
    warnings: [],
  });

  rmSync(`${world.bin}/herdr`);
  const old = `#!/bin/sh\ncase "$*" in *--version) echo herdr 0.7.5 ;; *) exec ${world.stage}/programs/herdr "$@" ;; esac`;
  world.write("../bin/herdr", old, 0o755);
  await expectHeadless("mock", /herdr 0\.7\.5 is too old/);
  world.write("../bin/herdr", "#!/bin/sh\necho its config is broken >&2; exit 1");
  await expectHeadless("mock", /its config is broken/);
});

test("a blocked agent's notification reaches the user in their own session, and has no secret", async () => {
  const world = await HERDR.createWorld({ env: { API_TOKEN: "hunter2-hunter2-9f3k" } });
  world.write("../.config/herdr/config.toml", '[ui.toast]\ndelivery = "system"');
  const mine = herdrSession(world, "mine");
  await mine.start();
  const seen = await mine.attach();
  await world.ok("agent ask -a mock --name plan", "@ask Is hunter2-hunter2-9f3k the key?");
  await expect.poll(seen).toEqual(["plan is blocked (question): Is [API_TOKEN] the key?"]);
  const methods = traffic(mine).map(({ request }) => request.method);
  expect(methods.filter((method) => method !== "workspace.list")).toEqual(["notification.show"]);
});

test("behind a wrapper herdr has its version, its API, its integrations and its sessions", async () => {
  const world = await createWorld({ programs: ["claude"] });
  world.write("../bin/herdr", `#!/bin/sh\n${noisyWrapper(`${world.stage}/programs/herdr`)}\n`, 0o755);
  const { hosts, integrations } = await world.ok("status --check");
  expect([hosts.herdr, integrations.claude]).toMatchObject([{ version: "0.8.2", drift: [] }, { herdr: false }]);
  expect(await world.orcr("agent ls --unmanaged")).toMatchObject({ result: { agents: [] }, warnings: [] });
});
