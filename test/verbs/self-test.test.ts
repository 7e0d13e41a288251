import { expect, test } from "vitest";
import { startCollector } from "../support/collector.js";
import { setSwitches } from "../support/herdr/places.js";
import { createWorld } from "../support/world.js";

const NO_MOCK = { env: { ORCR_ALLOW_MOCK_PROVIDER: undefined } };

/** For each host, its checks' statuses in order, without repeats. */
function outcomes({ self_test: { checks } }) {
  const of = (host: string) => [...new Set(checks.filter((one) => one.host === host).map(({ status }) => status))];
  return Object.fromEntries(checks.map(({ host }) => [host, of(host)]));
}

test("it passes on each installed host, and leaves the user's agents, files and collector alone", async () => {
  const world = await createWorld({ programs: ["herdr"] });
  const collector = await startCollector();
  await world.ok("agent ask -a mock --name a --host herdr --gc never plum");
  const result = await world.ok("status --self-test", {
    env: { ...NO_MOCK.env, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
  });
  expect(outcomes(result)).toEqual({ headless: ["passed"], herdr: ["passed"], tmux: ["passed"] });
  expect(result.self_test).toMatchObject({ node: process.versions.node, system: expect.stringMatching(/^linux /) });
  expect([world.names(), world.names("../tmp"), collector.requests]).toEqual([[], [], []]);
  expect(world.names("../.config/herdr/sessions")).toEqual(["orcr"]);
  expect((await world.ok("agent ls --all")).agents).toMatchObject([{ path: "a", status: "idle", turn_count: 1 }]);
  expect((await world.ok("agent logs a --screen")).text).toContain("plum");
});

test("a host that is broken fails it, with the check and the reason, and the others are still tried", async () => {
  const world = await createWorld({ programs: ["herdr"] });
  setSwitches(world.env, { dropFromSchema: ["layout.apply"] });
  world.write("../bin/tmux", '#!/bin/sh\n[ "$1" = -V ] && exec echo tmux 3.4\necho no ptys >&2; exit 1', 0o755);
  const { result, error } = await world.fails("host_unavailable", "status --self-test");
  expect(outcomes(result)).toEqual({
    headless: ["passed"],
    herdr: ["failed", "skipped"],
    tmux: ["passed", "failed", "skipped"],
  });
  expect(error.message).toMatch(/On herdr.*layout\.apply is gone.*On tmux.*no ptys/);
  expect(world.names("../tmp")).toEqual([]);
});

test("an interrupted one clears everything away", async () => {
  const world = await createWorld();
  const running = world.start("status --self-test");
  await expect.poll(() => world.processes().some(({ role }) => role === "pane")).toBe(true);
  running.child.kill("SIGINT");
  expect((await running.outcome()).error.code).toBe("interrupted");
  await expect.poll(world.processes).toEqual([]);
  expect(world.names("../tmp")).toEqual([]);
});

test("it is refused without a temporary folder, and to a confined agent, since the mock has no sandbox", async () => {
  const world = await createWorld();
  await world.fails("invalid_input", "status --self-test", { env: { TMPDIR: `${world.home}/missing` } });
  await world.ok("agent ask --name a --gc never hello");
  await world.fails("not_permitted", "status --self-test", await world.as("a"));
});
